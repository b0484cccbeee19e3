from uuid import uuid4

import pytest

from apps.core import sql


@pytest.mark.parametrize("extra", [[], [None]])
@pytest.mark.parametrize("size", [1, 50, 3000])
def test_a_list_of_ids_arrives_as_it_was_sent(db, size, extra):
    ids = [uuid4() for _ in range(size)] + extra

    assert sql.row("SELECT %s", [ids]) == sql.row("SELECT %(ids)s", {"ids": ids}) == (ids,)
