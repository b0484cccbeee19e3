"""Adds and changes categories."""

import time
from copy import copy
from typing import Annotated

from django.db import IntegrityError
from django.utils.translation import gettext as _
from pydantic import AfterValidator, Field

from apps.accounts.actors import Actor, Can, as_system
from apps.audit.events import record
from apps.core.errors import Invalid, NotFound
from apps.core.inputs import IS_NAME, IS_PROSE, Input, storable
from apps.core.scope import tenant_scope
from apps.policy.models import ALWAYS_REFUSED, Action, Category
from apps.policy.reasons import is_reason_code
from apps.retention.policy_changes import apply_next_batch, start_applying

MAX_CATEGORIES = 200
MAX_LIFETIME_DAYS = 36_500
MAX_GRACE_DAYS = 3650
DEFAULT_LIFETIME_DAYS = 90
SECONDS_TO_APPLY = 5  # the sweep does the rest
RULES = ("action", "lifetime_days", "grace_days")

Slug = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]*$", max_length=50)]
Label = Annotated[str, Field(min_length=1, max_length=60), IS_NAME]
Purpose = Annotated[str, Field(min_length=1, max_length=300), IS_PROSE]
Guidance = Annotated[str, Field(max_length=2000), AfterValidator(storable)]
Lifetime = Annotated[int, Field(ge=1, le=MAX_LIFETIME_DAYS, strict=True)]
Grace = Annotated[int, Field(ge=0, le=MAX_GRACE_DAYS, strict=True)]


class NewCategory(Input):
    slug: Slug
    label: Label | None = Field(None, description="What subjects see. The default is made from the slug.")
    purpose: Purpose
    guidance: Guidance = ""
    action: Action
    lifetime_days: Lifetime = DEFAULT_LIFETIME_DAYS
    grace_days: Grace = 30


class CategoryChange(Input):
    """A field that is left out, or null, stays as it is."""

    label: Label | None = None
    purpose: Purpose | None = None
    guidance: Guidance | None = None
    action: Action | None = None
    lifetime_days: Lifetime | None = None
    grace_days: Grace | None = None


def list_categories(actor: Actor) -> list[Category]:
    with tenant_scope(actor.tenant_id):
        return list(Category.objects.filter(tenant=actor.tenant_id).order_by("id"))


def get_category(actor: Actor, slug: str, *, lock: bool = False) -> Category:
    """Call it in the tenant's scope."""
    categories = Category.objects.filter(tenant=actor.tenant_id)
    # Compared here, because a slug from a URL may hold what the database cannot.
    for category in categories.order_by("id").select_for_update() if lock else categories:
        if category.slug == slug:
            return category
    raise NotFound(_("There is no such category."))


def create_category(actor: Actor, new: NewCategory) -> Category:
    actor.require(Can.SET_POLICY)
    label = new.label or new.slug.replace("_", " ").replace("-", " ").capitalize()
    category = Category(tenant=actor.tenant, **new.model_dump(mode="json") | {"label": label})
    taken = Invalid("slug", _("This slug is already in use"), code="slug_taken")
    if is_reason_code(new.slug):
        raise taken
    try:
        with tenant_scope(actor.tenant_id):
            if len(list_categories(actor)) >= MAX_CATEGORIES:
                raise Invalid(
                    "slug", _("A tenant may have at most %(most)d categories") % {"most": MAX_CATEGORIES}
                )
            category.save(force_insert=True)
            record(actor, "category.created", None, category.id, category=new.slug, after=_rules(category))
    except IntegrityError:
        raise taken from None
    return category


def change_category(actor: Actor, slug: str, change: CategoryChange) -> Category:
    """New writes follow the change at once, and so do stored ones unless there are very many.

    Call it outside any scope: it commits the change first, and then each batch.
    """
    actor.require(Can.SET_POLICY)
    with tenant_scope(actor.tenant_id):
        before = get_category(actor, slug, lock=True)
        after = as_changed(before, change)
        if changed := changed_fields(before, after):
            after.save(update_fields=changed)
            rules = {"before": _rules(before), "after": _rules(after)}
            record(actor, "category.changed", None, after.id, category=slug, changed=changed, **rules)
        if _rules(before) == _rules(after):
            return after
        start_applying(after)
    deadline = time.monotonic() + SECONDS_TO_APPLY
    while time.monotonic() < deadline:
        with tenant_scope(actor.tenant_id):
            if apply_next_batch(as_system(actor.tenant)) is None:
                break
    return after


def as_changed(category: Category, change: CategoryChange) -> Category:
    after = copy(category)
    for name, value in change.model_dump(mode="json", exclude_none=True).items():
        setattr(after, name, value)
    if after.action != Action.REFUSE:
        if category.slug in ALWAYS_REFUSED:
            raise Invalid("action", _("This category is always refused"), code="always_refused")
        after.lifetime_days = after.lifetime_days or DEFAULT_LIFETIME_DAYS
    return after


def changed_fields(before: Category, after: Category) -> list[str]:
    return [name for name in CategoryChange.model_fields if getattr(before, name) != getattr(after, name)]


def _rules(category: Category) -> dict[str, object]:
    return {name: getattr(category, name) for name in RULES}
