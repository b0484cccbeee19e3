from collections import Counter

from apps.accounts import refusals
from tests.accounts.signing_in import sign_in


def test_strangers_attempts_are_counted_in_the_log_in_few_lines_and_without_what_they_sent(
    db, client, caplog, monkeypatch
):
    monkeypatch.setattr(refusals, "_untold", Counter())
    monkeypatch.setattr(refusals, "_quiet_until", {})

    def guess():
        client.get("/api/v1/memories?subject=marmalade", headers={"Authorization": "Bearer mck_marmalade"})

    sign_in("marmalade@example.com", "marmalade")
    for _ in range(5):
        guess()
    refusals._quiet_until.clear()  # as a minute later
    guess()

    told = [record.args for record in caplog.records if record.name == refusals.__name__]
    assert told == [("sign_in_failed", 1), ("unauthenticated", 1), ("unauthenticated", 5)]
    assert not [record for record in caplog.records if "marmalade" in record.getMessage()]
