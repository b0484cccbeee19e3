"""The same words may also stand in a memory's history. The caller holds the subject's lock."""

from collections.abc import Collection, Iterable
from uuid import UUID

from apps.accounts.models import Subject
from apps.records.access import memories_of
from apps.records.models import LIVE, Memory


def unheld(subject: Subject, gists: Collection[bytes]) -> set[bytes]:
    """Those of the statements that no live memory makes."""
    live = memories_of(subject).filter(status__in=LIVE, gist__in=gists)
    return set(gists) - set(map(bytes, live.values_list("gist", flat=True)))


def detached_copies(subject: Subject, gists: Collection[bytes]) -> list[Memory]:
    """The earlier versions that make these statements, ready to be removed by themselves."""
    copies = list(Memory.objects.filter(subject=subject, gist__in=gists, superseded_by__isnull=False))
    detach(copies)
    return copies


def detach(versions: Iterable[Memory]) -> None:
    """Hands what came before each version to its successor, so that the rest of the history stays."""
    successors: dict[UUID, UUID] = {each.id: each.superseded_by for each in versions if each.superseded_by}
    for version_id, successor in successors.items():
        while successor in successors:
            successor = successors[successor]
        Memory.objects.filter(superseded_by=version_id).update(superseded_by=successor)
