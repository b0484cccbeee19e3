"""Reads mem0's filters. One that we cannot apply is an error: ignoring it would return too much."""

import operator
from dataclasses import dataclass
from datetime import timedelta
from functools import reduce
from typing import Any
from uuid import UUID

from django.db.models import Q

from apps.core.errors import Invalid
from apps.core.inputs import Input, Moment, OutsideId, checked

ENTITIES = ("agent_id", "app_id", "run_id")
# A duplicate adds no memory, so the metadata that it came with is listed under this name.
ALSO = "mem0_also"
EVERYTHING = ~Q(pk=None)
_COMPARISONS = ("gt", "gte", "lt", "lte")


class _Values(Input):
    user_id: OutsideId | None = None
    created_at: Moment | None = None
    memory_ids: list[UUID] | None = None


@dataclass(frozen=True)
class Filter:
    subject: str | None
    condition: Q | None  # on that subject's memories; None if it excludes nothing


def read_filter(tree: dict[str, Any]) -> Filter:
    """The tree has been checked for size and depth. Whatever it says, only one subject's rows are read."""
    users: set[str] = set()
    condition = _all_of(tree, users, negated=False)
    if len(users) > 1:
        raise Invalid("filters", "Name exactly one user_id")
    return Filter(next(iter(users), None), None if condition is EVERYTHING else condition)


def _all_of(node: object, users: set[str], *, negated: bool) -> Q:
    if not isinstance(node, dict):
        raise Invalid("filters", "Each filter should be an object")
    return _both([_condition(name, value, users, negated=negated) for name, value in node.items()])


def _both(conditions: list[Q]) -> Q:
    narrowing = [each for each in conditions if each is not EVERYTHING]
    return reduce(operator.and_, narrowing) if narrowing else EVERYTHING


def _either(conditions: list[Q]) -> Q:
    if any(each is EVERYTHING for each in conditions):
        return EVERYTHING
    return reduce(operator.or_, conditions, ~EVERYTHING)


def _condition(name: str, value: Any, users: set[str], *, negated: bool) -> Q:
    if name in ("AND", "OR", "NOT"):
        parts = [_all_of(each, users, negated=negated or name == "NOT") for each in _listed(value)]
        return _both(parts) if name == "AND" else _either(parts) if name == "OR" else ~_either(parts)
    if name == "user_id":
        users.update(_users(value, negated=negated))
        return EVERYTHING
    if name in ENTITIES:
        return _metadata(name, value)
    if name == "metadata" and isinstance(value, dict):
        return _both([_metadata(key, wanted) for key, wanted in value.items()])
    if name == "categories":
        _, wanted = _operation(value, ("eq", "in", "contains"))
        return Q(category__in=[each for each in _listed(wanted) if isinstance(each, str)])
    if name in ("created_at", "updated_at", "timestamp") and isinstance(value, dict):
        return _both([_time(operation, wanted) for operation, wanted in value.items()])
    if name == "memory_ids":
        return Q(id__in=checked(_Values, {name: _listed(_operation(value, ("eq", "in"))[1])}).memory_ids)
    raise Invalid("filters", f"`{name[:40]}` is not supported in this form")


def _users(value: object, *, negated: bool) -> list[str]:
    named = _listed(_operation(value, ("eq", "in"))[1])
    if negated or "*" in named or None in named or not named:
        raise Invalid("filters", "Name exactly one user_id, with no wildcard and not under NOT")
    return [str(checked(_Values, {"user_id": each}).user_id) for each in named]


def _metadata(key: str, value: object) -> Q:
    operation, wanted = _operation(value, ("eq", "ne", "in", "nin"))
    if wanted == "*" and operation == "eq":
        return Q(metadata__has_key=key)
    options = _listed(wanted) if operation in ("in", "nin") or key in ENTITIES else [wanted]
    found = _either(
        [Q(metadata__contains={key: each}) | Q(metadata__contains={ALSO: [{key: each}]}) for each in options]
    )
    return ~found if operation in ("ne", "nin") else found


def _time(operation: str, value: object) -> Q:
    moment = checked(_Values, {"created_at": value}).created_at
    if operation not in _COMPARISONS or moment is None:
        raise Invalid("filters", f"Compare a time with one of {', '.join(_COMPARISONS)}")
    if operation in ("lte", "gt") and len(str(value)) == len("2027-01-31"):  # a date means its whole day
        moment += timedelta(days=1, microseconds=-1)
    return Q(**{f"observed_at__{operation}": moment})


def _operation(value: object, supported: tuple[str, ...]) -> tuple[str, object]:
    if not isinstance(value, dict):
        return "eq", value
    if len(value) != 1 or next(iter(value)) not in supported:
        raise Invalid("filters", f"Use one of the operators {', '.join(supported)} here")
    return next(iter(value.items()))


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
