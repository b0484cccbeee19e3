"""A file may name a category by its slug, or by the label that people see."""

from collections import Counter

from django.utils.translation import gettext as _

from apps.core.errors import Invalid
from apps.policy.models import Category


class CategoryNames:
    """Build it inside the tenant's scope."""

    def __init__(self, *, own: bool) -> None:
        labels = {slug: _(label).casefold() for slug, label in Category.objects.values_list("slug", "label")}
        uses = Counter(labels.values())
        self._slugs = {label: slug for slug, label in labels.items() if uses[label] == 1}
        self._slugs |= {slug: slug for slug in labels}
        self._own = own

    def slug_of(self, name: str) -> str:
        """The gate answers an unknown name with the list of slugs, which a subject has never seen."""
        slug = self._slugs.get(name.casefold())
        if slug is None and self._own:
            raise Invalid("category", _("We have no such topic. Use one from Settings, or leave it out."))
        return slug or name
