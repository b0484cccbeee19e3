import base64
import json
from io import StringIO

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from django.core.management import CommandError, call_command
from django.test import Client


@pytest.fixture
def receipt(app):
    app.save("I like tea")
    request = {"subject": "ada", "reference": "DSR-7 é", "requested_at": "2026-03-01T09:00:00+01:00"}
    return app.ok("POST", "/erasures", request)


@pytest.fixture
def verify(tmp_path):
    def verify(document, *options):
        (tmp_path / "receipt.json").write_text(json.dumps(document))
        try:
            call_command("verify_receipt", tmp_path / "receipt.json", *options, stdout=StringIO())
        except CommandError:
            return False
        return True

    return verify


def test_a_receipt_describes_the_request_and_what_remains(receipt):
    assert (receipt["reference"], receipt["requested_at"]) == ("DSR-7 é", "2026-03-01T08:00:00Z")
    assert {"scrub", "backups"} <= {step["code"] for step in receipt["pending"]}
    assert "app" in [remark["code"] for remark in receipt["beyond_reach"]]


def test_an_auditor_needs_only_the_published_key(receipt):
    published = Client().get("/api/v1/public-keys").json()["keys"][0]
    signature = receipt.pop("signature")
    del receipt["pending"]
    signed = json.dumps(receipt, sort_keys=True, separators=(",", ":")).encode()

    assert signature["key"] == published
    Ed25519PublicKey.from_public_bytes(bytes.fromhex(published)).verify(
        base64.b64decode(signature["value"]), signed
    )


def test_any_change_fails_verification(receipt, verify):
    forgeries = [
        receipt | {"counts": receipt["counts"] | {"memories": 2}},
        receipt | {"reference": "DSR-8"},
        receipt | {"note": "added"},
        receipt | {"signature": receipt["signature"] | {"value": "?"}},
        receipt | {"signature": None},
        [],
    ]

    assert verify(receipt)
    assert not any(map(verify, forgeries))
    assert not verify(receipt, "--key", "00" * 32)


def test_a_receipt_read_later_verifies_without_its_reference(app, receipt, verify):
    later = app.ok("GET", f"/receipts/{receipt['id']}")

    assert (later["reference"], later["counts"]) == (None, receipt["counts"])
    assert verify(later)


def test_old_receipts_verify_after_the_secret_key_is_rotated(app, receipt, verify, settings):
    settings.SECRET_KEY = "another secret key, invented for this test and long enough for Django"
    new = app.ok("POST", "/erasures", {"subject": "bob"})

    assert new["signature"]["key"] != receipt["signature"]["key"]
    assert verify(receipt)
    assert verify(new)


def test_receipts_are_for_the_tenants_erasing_keys(app, outsider, receipt):
    path = f"/receipts/{receipt['id']}"

    assert outsider.call("GET", path).status_code == 404
    assert app.with_key("read").call("GET", path).status_code == 403
    assert app.with_token().call("GET", path).status_code == 403


def test_a_request_cannot_be_dated_in_the_future(app):
    response = app.call("POST", "/erasures", {"subject": "ada", "requested_at": "2999-01-01T00:00:00Z"})

    assert response.json()["detail"].startswith("requested_at")
