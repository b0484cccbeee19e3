from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import TenantRow
from apps.core.isolation import isolated_by_tenant

ALWAYS_REFUSED = ("secret", "identifier")


class Action(models.TextChoices):
    """From the loosest to the strictest."""

    SAVE = "save", _("Save")
    ASK = "ask", _("Ask the subject")
    REVIEW = "review", _("Review")
    REVIEW_TWO = "review_two", _("Review by two people")
    REFUSE = "refuse", _("Refuse")


class Category(TenantRow):
    slug = models.SlugField(db_index=False)
    label = models.CharField(max_length=60)
    purpose = models.CharField(max_length=300)
    guidance = models.TextField(blank=True, max_length=2000)
    action = models.TextField(choices=Action)
    lifetime_days = models.PositiveIntegerField(null=True)
    grace_days = models.PositiveIntegerField(default=30)

    class Meta:
        constraints = [
            isolated_by_tenant(),
            models.UniqueConstraint(fields=["tenant", "slug"], name="one_category_for_a_slug"),
            models.CheckConstraint(
                condition=~models.Q(slug__in=ALWAYS_REFUSED) | models.Q(action=Action.REFUSE),
                name="secrets_stay_refused",
            ),
            models.CheckConstraint(
                condition=models.Q(action=Action.REFUSE) | models.Q(lifetime_days__isnull=False),
                name="what_is_kept_has_a_lifetime",
            ),
        ]
