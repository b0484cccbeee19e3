"""What an admin writes into a golden case."""

from typing import Annotated

from django.db import models
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from apps.core.inputs import IS_PROSE, Input, Name
from apps.gate.proposals import Content
from apps.records.models import SourceKind

MAX_MEMORIES = 20
MAX_QUERY = 1_000
MAX_AGE_DAYS = 3_650
MAX_LIMIT = 50
DEFAULT_LIMIT = 3


class Expect(models.TextChoices):
    WANTED = "wanted", _("Must be returned")
    UNWANTED = "unwanted", _("Must not be returned")
    EITHER = "either", _("Either way")


class InventedMemory(Input):
    content: Content
    expect: Expect
    category: Name = "preference"
    source: SourceKind = SourceKind.USER
    key: Name | None = None
    scope: Name | None = None
    age_days: int = Field(0, ge=0, le=MAX_AGE_DAYS)  # how long ago it was observed and stored


class Asking(Input):
    query: Annotated[str, Field(min_length=1, max_length=MAX_QUERY), IS_PROSE]
    scope: Name | None = None
    limit: int = Field(DEFAULT_LIMIT, ge=1, le=MAX_LIMIT)


class InventedCase(Asking):
    name: Name
    memories: list[InventedMemory] = Field(max_length=MAX_MEMORIES)
