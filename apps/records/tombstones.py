"""Keeps what was deleted from coming back."""

from collections.abc import Collection
from uuid import UUID

from apps.accounts.models import Subject
from apps.core import sql
from apps.records.models import Standing, Tombstone


def bury(subject: Subject, digests: Collection[bytes], blocks_up_to: Standing) -> None:
    sql.run(
        """
        INSERT INTO records_tombstone AS stone (id, tenant_id, subject_id, digest, blocks_up_to)
        SELECT gen_random_uuid(), %s, %s, digest, %s FROM unnest(%s::bytea[]) AS digest
        ON CONFLICT (subject_id, digest)
        DO UPDATE SET blocks_up_to = greatest(stone.blocks_up_to, excluded.blocks_up_to)
        """,
        [subject.tenant_id, subject.id, blocks_up_to.value, list({bytes(digest) for digest in digests})],
    )


def buried(subject: Subject, digests: Collection[bytes]) -> dict[bytes, int]:
    """For each of the digests that was buried, the highest standing that it keeps out."""
    statement = (
        "SELECT digest, blocks_up_to FROM records_tombstone WHERE subject_id = %s AND digest = ANY(%s)"
    )
    return dict(sql.rows(statement, [subject.id, list(digests)]))


def unbury(subject: Subject, digests: Collection[bytes]) -> None:
    Tombstone.objects.filter(subject=subject, digest__in=digests).delete()


def bury_imported(memory_ids: Collection[UUID]) -> None:
    """For memories about to be purged: running their import again must not give them a second life."""
    sql.run(
        """
        INSERT INTO records_tombstone (id, tenant_id, subject_id, digest, blocks_up_to)
        SELECT gen_random_uuid(), tenant_id, subject_id, gist, %s FROM records_memory
        WHERE id = ANY(%s) AND source_kind = 'import' ON CONFLICT DO NOTHING
        """,
        [Standing.REPLAYED.value, list(memory_ids)],
    )
