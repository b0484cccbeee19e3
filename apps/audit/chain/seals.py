"""What a seal states, and how it is computed. Call these in the system scope."""

import hashlib
import json
from collections.abc import Collection, Iterator
from datetime import UTC
from typing import Any

from apps.audit.chain.models import Seal
from apps.core import signing, sql

FORMAT = "memory-console-audit-seal/1"
_STATED = [field.attname for field in Seal._meta.concrete_fields if field.attname not in ("at", "signature")]
_PAGE = 1000

# No setting of the session changes this text. A column that is added later must stay out of it.
_EVENT_AS_TEXT = """jsonb_build_array(
    id, extract(epoch FROM at), tenant_id, action, actor_kind, actor_id, subject_id, object_id, details
)::text"""


def summarise(after: int, upto: int) -> tuple[int, str]:
    """How many events lie in the range, and their digest."""
    count, digest = sql.row(
        f"""
        SELECT count(*), sha256(coalesce(string_agg(sha256(convert_to(line, 'UTF8')), '' ORDER BY id), ''))
        FROM audit_event, LATERAL (SELECT {_EVENT_AS_TEXT} AS line) AS written
        WHERE id > %s::bigint AND id <= %s::bigint
        """,
        [after, upto],
    )
    return count, digest.hex()


def hash_of(seal: Seal) -> str:
    stated = {name: getattr(seal, name) for name in _STATED} | {"at": seal.at.astimezone(UTC).isoformat()}
    return hashlib.sha256(json.dumps(stated, sort_keys=True).encode()).hexdigest()


def checkpoint_of(seal: Seal) -> dict[str, Any]:
    return {"number": seal.number, "upto": seal.upto, "hash": hash_of(seal), "signature": seal.signature}


def sign(seal: Seal) -> None:
    seal.signature = signing.sign(_signed_part(checkpoint_of(seal)))


def is_signed(checkpoint: dict[str, Any], keys: Collection[str]) -> bool:
    return signing.verify(_signed_part(checkpoint), checkpoint.get("signature"), keys)


def latest() -> Seal | None:
    return Seal.objects.order_by("number").last()


def seals_after(number: int) -> Iterator[Seal]:
    while page := list(Seal.objects.filter(number__gt=number).order_by("number")[:_PAGE]):
        yield from page
        number = page[-1].number


def _signed_part(checkpoint: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in checkpoint.items() if name != "signature"} | {"format": FORMAT}
