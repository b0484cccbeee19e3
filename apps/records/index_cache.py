"""Keeps the search indexes of recently active subjects in this process.

An entry is used only against the subject's row as the request has just read it. Triggers raise that row's
revision on every change and renew its epoch on every removal, so no process answers from outdated data.
"""

import threading
from collections import OrderedDict
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import transaction

from apps.accounts.models import Subject
from apps.core import sql
from apps.core.scope import system_scope
from apps.records.search_data import model_number
from apps.records.search_index import SearchIndex, Table, read_rows


@dataclass(frozen=True, slots=True)
class _Entry:
    epoch: object
    revision: int
    model: int
    index: SearchIndex


class IndexCache:
    """Drops the least recently used indexes when they outgrow the number of bytes that a setting gives."""

    def __init__(self, size_setting: str) -> None:
        self._size_setting = size_setting
        self._entries: OrderedDict[tuple[UUID, str], _Entry] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def current(self, owner_id: UUID, epoch: object, revision: int, table: Table) -> SearchIndex | None:
        entry = self._usable((owner_id, table.name), epoch)
        return entry.index if entry and entry.revision >= revision else None

    def refreshed(
        self, owner_id: UUID, epoch: object, revision: int, table: Table, *, at_once: bool = False
    ) -> SearchIndex:
        """Reads what has changed. The result is kept only after the commit, as it may hold changes that this
        transaction goes on to roll back; `at_once` is for a caller that has made none."""
        key = (owner_id, table.name)
        entry = self._usable(key, epoch)
        if entry and entry.index.current.sum() * 2 >= len(entry.index):
            index = entry.index.with_changes(read_rows(table, owner_id, entry.revision))
        else:
            self.drop(key)
            index = read_rows(table, owner_id, 0)
        keep = partial(self._put, key, _Entry(epoch, revision, model_number(), index))
        if at_once:
            keep()
        else:
            transaction.on_commit(keep)
        return index

    def epochs(self) -> dict[tuple[UUID, str], object]:
        with self._lock:
            return {key: entry.epoch for key, entry in self._entries.items()}

    def drop(self, key: tuple[UUID, str]) -> None:
        with self._lock:
            self._remove(key)

    def _usable(self, key: tuple[UUID, str], epoch: object) -> _Entry | None:
        with self._lock:
            entry = self._entries.get(key)
            if entry is None or (entry.epoch, entry.model) != (epoch, model_number()):
                return None
            self._entries.move_to_end(key)
            return entry

    def _put(self, key: tuple[UUID, str], entry: _Entry) -> None:
        with self._lock:
            self._remove(key)
            self._entries[key] = entry
            self._size += entry.index.size_in_bytes
            while self._size > getattr(settings, self._size_setting) and len(self._entries) > 1:
                self._remove(next(iter(self._entries)))

    def _remove(self, key: tuple[UUID, str]) -> None:
        if entry := self._entries.pop(key, None):
            self._size -= entry.index.size_in_bytes


_cache = IndexCache("SEARCH_CACHE_BYTES")


def index_of(subject: Subject, table: Table) -> SearchIndex:
    state = subject.id, subject.epoch, subject.revision, table
    index = _cache.current(*state)
    return _cache.refreshed(*state) if index is None else index


def cached_subjects() -> set[UUID]:
    return {subject_id for subject_id, _ in _cache.epochs()}


def drop_removed() -> None:
    """Frees the entries that hold vectors of anything since removed, by whichever process."""
    held = _cache.epochs()
    if not held:
        return
    with system_scope():
        subject_ids = list(cached_subjects())
        epochs = dict(sql.rows("SELECT id, epoch FROM accounts_subject WHERE id = ANY(%s)", [subject_ids]))
    for key, epoch in held.items():
        if epochs.get(key[0]) != epoch:
            _cache.drop(key)
