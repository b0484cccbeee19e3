"""Keeps the search indexes of recently active subjects in this process.

An entry is used only against the subject's row as the request has just read it. Triggers raise that row's
revision on every change and renew its epoch on every removal, so no process answers from outdated data.
"""

import threading
import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.db import Error, connection, transaction

from apps.accounts.models import Subject
from apps.core import sql
from apps.core.scope import system_scope
from apps.records.search_data import model_number
from apps.records.search_index import SearchIndex, Table, read_rows

TIDY_EVERY_SECONDS = 10


@dataclass(frozen=True, slots=True)
class _Entry:
    epoch: UUID
    revision: int
    model: int
    index: SearchIndex


class _Cache:
    def __init__(self) -> None:
        self.entries: OrderedDict[tuple[UUID, str], _Entry] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()
        self._tidier: threading.Thread | None = None

    def get(self, key: tuple[UUID, str]) -> _Entry | None:
        with self._lock:
            if key in self.entries:
                self.entries.move_to_end(key)
            return self.entries.get(key)

    def put(self, key: tuple[UUID, str], entry: _Entry) -> None:
        with self._lock:
            self._remove(key)
            self.entries[key] = entry
            self._size += entry.index.size_in_bytes
            while self._size > settings.SEARCH_CACHE_BYTES and len(self.entries) > 1:
                self._remove(next(iter(self.entries)))
            if self._tidier is None or not self._tidier.is_alive():
                self._tidier = threading.Thread(target=_keep_tidy, name="index-cache", daemon=True)
                self._tidier.start()

    def epochs(self) -> dict[tuple[UUID, str], UUID]:
        with self._lock:
            return {key: entry.epoch for key, entry in self.entries.items()}

    def drop(self, key: tuple[UUID, str]) -> None:
        with self._lock:
            self._remove(key)

    def _remove(self, key: tuple[UUID, str]) -> None:
        if entry := self.entries.pop(key, None):
            self._size -= entry.index.size_in_bytes


_cache = _Cache()


def index_of(subject: Subject, table: Table) -> SearchIndex:
    key, model = (subject.id, table.name), model_number()
    entry = _cache.get(key)
    if entry and (entry.epoch, entry.model) != (subject.epoch, model):
        entry = None
    if entry and entry.revision >= subject.revision:
        return entry.index
    if entry and entry.index.current.sum() * 2 >= len(entry.index):
        index = entry.index.with_changes(read_rows(table, subject.id, entry.revision))
    else:
        index = read_rows(table, subject.id, 0)
    # Not before the commit: the index may hold changes that this transaction goes on to roll back.
    fresh = _Entry(subject.epoch, subject.revision, model, index)
    transaction.on_commit(lambda: _cache.put(key, fresh))
    return index


def cached_subjects() -> set[UUID]:
    return {subject_id for subject_id, _ in _cache.epochs()}


def drop_removed() -> None:
    """Frees the entries that hold vectors of anything since removed, by whichever process."""
    held = _cache.epochs()
    if not held:
        return
    with system_scope():
        subject_ids = list({subject_id for subject_id, _ in held})
        epochs = dict(sql.rows("SELECT id, epoch FROM accounts_subject WHERE id = ANY(%s)", [subject_ids]))
    for key, epoch in held.items():
        if epochs.get(key[0]) != epoch:
            _cache.drop(key)


def _keep_tidy() -> None:
    while True:
        time.sleep(TIDY_EVERY_SECONDS)
        with suppress(Error):  # the database is away; the next round tries again
            drop_removed()
        connection.close()
