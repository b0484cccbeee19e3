import pytest

from apps.policy.screening import Candidate, Finding
from tests.policy.screening.asking import findings, findings_of_each, topics
from tests.support.scripted_llm import Reply, scripted_llm

UNJUDGED = Finding("unreadable", "llm", False)


def saying(*named):
    return lambda request: {
        "verdicts": [{"number": item["number"], "topics": named} for item in request.data]
    }


def test_the_llm_can_hold_a_text_but_not_refuse_it():
    with scripted_llm(saying("special")):
        assert findings("Likes tea") == [Finding("special", "llm", False)]


def test_the_llm_cannot_clear_a_text():
    with scripted_llm(saying()) as server:
        assert topics("I have asthma") == {"health"}
        assert topics("Likes tea") == set()
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "reply",
    [Reply(status=400), Reply({"verdicts": []}, cut_off=True), {"verdicts": []}, "no", saying("gossip")],
    ids=["error", "cut off", "text left out", "not JSON", "unknown topic"],
)
def test_a_text_without_a_usable_verdict_is_held(reply):
    with scripted_llm(reply):
        assert findings("Likes tea") == [UNJUDGED]


def test_a_stalled_llm_holds_the_batch_without_being_asked_about_all_of_it():
    texts = ["Likes tea"] * 100
    with scripted_llm(Reply(delay=30), timeout=0.2) as server:
        assert findings_of_each([Candidate(text) for text in texts]) == [[UNJUDGED]] * 100
        assert len(server.requests) < 10


def test_secrets_and_identifiers_are_not_sent():
    texts = ["My password is hunter2", "Likes tea", "Card 4111 1111 1111 1111"]
    with scripted_llm(saying("legal")) as server:
        found = findings_of_each([Candidate(text, labels=("support",)) for text in texts])
    assert [request.data for request in server.requests] == [[{"number": 0, "text": "Likes tea\nsupport"}]]
    assert [[finding.topic for finding in each] for each in found] == [["secret"], ["legal"], ["identifier"]]
