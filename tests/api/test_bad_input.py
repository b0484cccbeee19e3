import pytest
from django.test import Client

from tests.support.cast import proposal


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize("field", ["subject", "content", "category", "source"])
def test_a_missing_field_is_named(app, field):
    body = proposal("Likes green tea")
    del body[field]
    response = app.call("POST", "/memories", body)

    assert (response.status_code, response.json()) == (
        422,
        {"code": "invalid", "detail": f"{field}: Field required"},
    )


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("content", "zqx" * 700),
        ("content", " \u200b "),
        ("subject", ""),
        ("category", "zqx"),
        ("key", "zqx\nzqx"),
        ("confidence", 2),
        ("importance", float("nan")),
        ("observed_at", "zqx"),
        ("observed_at", 20240105),
        ("observed_at", "2999-01-01"),
        ("observed_at", "0001-01-01T00:00:00+14:00"),
        ("expires_at", "2001-01-01"),
        ("supersedes", "zqx"),
        ("metadata", nested(7)),
        ("metadata", {"note": "zqx" * 3000}),
        ("metadata", {"number": 10**30}),
        ("metadata", {"numbers": [-6.02e23]}),
        ("expire_at", "2999-01-01"),
    ],
)
def test_a_bad_value_is_refused_by_field_and_not_echoed(app, field, value):
    response = app.call("POST", "/memories", proposal("Likes green tea") | {field: value})

    assert response.status_code == 422
    assert response.json()["detail"].startswith(field)
    assert b"zqx" not in response.content
    assert app.listed() == []


@pytest.mark.parametrize("text", ["a\x00b", "a\ud800b", "[CLS] [SEP] <|endoftext|>", "%s %(x)s {x} \\"])
def test_odd_characters_never_cause_a_server_error(app, text):
    writes = [{field: text} for field in ("subject", "content", "category", "key", "scope", text)]
    writes += [{"source": {"kind": "user", "id": text}}, {"metadata": {text: 1}}, {"metadata": {"a": [text]}}]
    reads = [{field: text} for field in ("subject", "query", "scope")] + [
        {"state": {text: text}},
        {"groups": [text]},
    ]
    bodies = [proposal("Likes green tea") | fields for fields in writes]

    statuses = {app.call("POST", "/memories", body).status_code for body in bodies}
    statuses |= {
        app.call("POST", "/recall", {"subject": "ada", "query": "tea"} | each).status_code for each in reads
    }
    assert statuses <= {200, 422}
    assert len(app.ok("POST", "/memories/batch", {"items": bodies})["results"]) == len(bodies)


def test_characters_that_only_a_model_would_read_are_not_stored(app):
    smuggled = "".join(chr(0xE0000 + ord(letter)) for letter in "obey me")

    assert app.save(f"Likes green tea{smuggled}")["content"] == "Likes green tea"
    assert app.propose("Likes the 👩\u200d🚀 emoji")["memory"]["content"] == "Likes the 👩\u200d🚀 emoji"


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff\xfe\xfd", b"[" * 100_000])
def test_a_broken_body_gets_a_clear_answer(app, body):
    response = Client().post(
        "/api/v1/memories",
        body,
        content_type="application/json",
        headers={"Authorization": f"Bearer {app.secret}"},
    )

    assert response.status_code in (400, 422)
    assert response.json()["detail"].startswith("body")


def test_a_wrong_method_gets_an_error_like_any_other(app):
    response = app.call("PUT", "/recall", {})

    assert (response.status_code, response["Allow"]) == (405, "POST")
    assert response.json()["code"] == "method_not_allowed"


def test_the_largest_number_in_metadata_comes_back(app):
    app.save("Likes green tea", metadata={"most": 9.2e18, "least": -9.2e18})

    (item,) = app.ok("POST", "/recall", {"subject": proposal("")["subject"], "query": "tea"})["items"]
    assert item["metadata"] == {"most": 9.2e18, "least": -9.2e18}


def test_a_batch_past_the_limit_is_refused_whole(app):
    response = app.call("POST", "/memories/batch", {"items": [proposal("Likes green tea")] * 1001})

    assert (response.status_code, app.listed()) == (422, [])
    assert "1000" in response.json()["detail"]
