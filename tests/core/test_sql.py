import signal
import threading
from uuid import uuid4

import pytest
from django.db import DataError, OperationalError, connection, transaction
from django_q.exceptions import TimeoutException

from apps.accounts.models import Subject
from apps.core import sql


@pytest.mark.parametrize("extra", [[], [None]])
@pytest.mark.parametrize("size", [1, 50, 3000])
def test_a_list_of_ids_arrives_as_it_was_sent(db, size, extra):
    ids = [uuid4() for _ in range(size)] + extra

    assert sql.row("SELECT %s", [ids]) == sql.row("SELECT %(ids)s", {"ids": ids}) == (ids,)


def test_values_are_never_read_as_placeholders_or_sql(db):
    hostile = "'; %s %(a)s $1 %%"

    assert sql.row("SELECT %s::text, 7 %% %s, %s::text", [hostile, 4, None]) == (hostile, 3, None)
    assert sql.row("SELECT %(a)s::text, %(b)s, %(a)s::text", {"b": 2, "a": hostile}) == (hostile, 2, hostile)


def test_a_statement_serves_values_of_any_size_and_outlives_a_rollback(db):
    with transaction.atomic():
        assert sql.row("SELECT %s", [1]) == (1,)
        transaction.set_rollback(True)

    assert [sql.row("SELECT %s", [each]) for each in (1, 2**40)] == [(1,), (2**40,)]


def test_a_statement_that_opens_a_transaction_is_rolled_back_with_it(db):
    with transaction.atomic():
        sql.run("SELECT set_config('memory.probe', 'set', false)")
        assert sql.row("SELECT current_setting('memory.probe')") == ("set",)
        transaction.set_rollback(True)

    assert sql.row("SELECT current_setting('memory.probe')") == ("",)


def test_chunks_hold_every_row_and_leave_the_connection_free_however_they_end(db):
    numbers = "SELECT 1000 / (%s - n) * 0 + n FROM generate_series(1, 1000) AS n"

    found = list(sql.chunks(numbers, [0], 300))
    assert [len(chunk) for chunk in found] == [300, 300, 300, 100]
    assert [n for chunk in found for (n,) in chunk] == list(range(1, 1001))
    for _ in sql.chunks(numbers, [0], 300):
        break
    with pytest.raises(DataError):
        list(sql.chunks(numbers, [700], 300))
    assert sql.row("SELECT 1") == (1,)


each_way_to_read = pytest.mark.parametrize(
    "read", [sql.rows, lambda statement: list(sql.chunks(statement, [], 10))]
)


@each_way_to_read
@pytest.mark.parametrize("interruption", [KeyboardInterrupt, TimeoutException])
@pytest.mark.parametrize("prepared", [True, False])
def test_a_signal_ends_a_statement_that_waits_for_a_lock(superuser, read, interruption, prepared):
    def interrupt(*_):
        raise interruption

    statement = f"SELECT 1 AS fresh_{uuid4().hex} FROM accounts_subject"
    if prepared:
        read(statement)
    previous = signal.signal(signal.SIGUSR1, interrupt)
    try:
        with superuser.transaction():
            superuser.execute("LOCK accounts_subject")
            threading.Timer(0.1, signal.pthread_kill, [threading.get_ident(), signal.SIGUSR1]).start()
            with pytest.raises(interruption), transaction.atomic():
                read(statement)
    finally:
        signal.signal(signal.SIGUSR1, previous)

    assert read(statement) == []


@each_way_to_read
def test_a_lost_connection_is_an_outage_and_the_next_one_prepares_afresh(superuser, read):
    assert read("SELECT 1")
    superuser.execute("SELECT pg_terminate_backend(%s, 5000)", [connection.connection.info.backend_pid])
    with pytest.raises(OperationalError):
        read("SELECT 1")
    connection.close_if_unusable_or_obsolete()

    assert read("SELECT 1")


def test_a_new_instance_equals_one_from_the_constructor():
    given = {"tenant_id": uuid4(), "external_id": "ada"}
    made, other, constructed = sql.new(Subject, **given), sql.new(Subject, **given), Subject(**given)

    differing = {name for name, value in vars(constructed).items() if vars(made)[name] != value}
    assert differing == {"_state", "id", "epoch", "created_at"}
    assert made._state.adding
    assert made.blocked_topics is not other.blocked_topics
