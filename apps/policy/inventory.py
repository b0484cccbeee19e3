from django.utils.translation import gettext_lazy as _

from apps.core.inventory import Holding
from apps.policy.models import Category

HOLDINGS = (
    Holding(
        store="categories",
        model=Category,
        what=_("The policy: each category's purpose, action and lifetime"),
        retention=_("As long as the tenant"),
        access=_("Staff and the app; subjects see purposes and lifetimes"),
        deletion_owner=_("Admins"),
    ),
)
