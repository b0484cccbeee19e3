import hmac
import threading
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone
from django_q.models import OrmQ
from standardwebhooks import Webhook, WebhookVerificationError

from apps.accounts.actors import as_system
from apps.audit.outbox.models import Delivery
from apps.audit.outbox.queuing import TYPES
from apps.core.errors import Invalid
from apps.core.scope import system_scope, tenant_scope
from apps.gate.decisions import approve
from apps.retention.erasure import erase_subject
from apps.retention.sweep.runs import sweep
from apps.review.models import Case
from apps.webhooks import endpoints, transport
from apps.webhooks.dispatch import RETRY_SECONDS, dispatch, wake_dispatcher
from benchmarks.reliability.tls_proxy import self_signed
from tests.audit.receiver import Receiver
from tests.support.cast import tables_holding
from tests.support.server import wait_until

ADA = "ada@example.com"


def as_admin(tenant, service, *arguments, **options):
    with tenant_scope(tenant.id):
        return service(as_system(tenant), *arguments, **options)


def add(tenant, url, types=TYPES):
    return as_admin(tenant, endpoints.add_endpoint, "Shop", url, types)


def digest(endpoint, name):
    return hmac.new(endpoint.subject_key.encode(), name.encode(), "sha256").hexdigest()


def deliveries():
    with system_scope():
        return list(Delivery.objects.order_by("at"))


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


def test_each_kind_of_event_arrives_signed_and_without_text(app, outsider, reviewer, receiver):
    endpoint = add(app.tenant, receiver.url)
    outsider.save("Grows roses")
    app.save("Drives a Volvo", key="car", subject=ADA)
    new = app.save("Drives a Saab", key="car", subject=ADA)
    app.ok("DELETE", f"/memories/{new['id']}", subject=ADA)
    app.propose("Takes insulin daily", category="health", subject=ADA)
    with tenant_scope(app.tenant.id):
        case = Case.objects.get()
    approve(reviewer.actor, case.id, case.version)
    app.recall("car", subject=ADA)
    dispatch()
    payloads = [Webhook(endpoint.secret).verify(body, headers) for headers, body in receiver.calls]
    with later(days=366):
        sweep()
        dispatch()

    assert sorted(each["type"] for each in receiver.payloads) == [
        *("case.decided", "memory.deleted", "memory.expired", "memory.held", "memory.replaced"),
        *["memory.saved"] * 3,
    ]
    assert {each["data"]["subject"] for each in receiver.payloads} == {digest(endpoint, ADA)}
    assert next(each for each in payloads if each["type"] == "case.decided")["data"]["decision"] == "approved"
    assert [word for word in ("Volvo", "Saab", "insulin", "ada@") if word in str(receiver.calls)] == []


def test_an_erasure_names_its_subject_by_digest_and_the_receipt_shows_the_acknowledgement(
    app, receiver, superuser
):
    endpoint = add(app.tenant, receiver.url)
    app.save("Likes green tea", subject=ADA)
    receipt = app.ok("POST", "/erasures", {"subject": ADA, "reference": "ticket-7"})
    assert [step["done"] for step in receipt["pending"] if step["code"] == "webhook"] == [False]
    assert tables_holding(superuser, digest(endpoint, ADA))

    dispatch()

    (payload,) = receiver.payloads
    assert payload["type"] == "subject.erased"
    assert payload["data"] == {
        "receipt": receipt["id"],
        "subject": digest(endpoint, ADA),
        "reference": digest(endpoint, "ticket-7"),
    }
    assert not tables_holding(superuser, digest(endpoint, ADA))
    with later(days=31):
        sweep()
    step = app.ok("GET", f"/receipts/{receipt['id']}")["pending"][-1]
    assert step["done"]
    assert "“Shop” acknowledged" in step["detail"]


def test_nothing_is_queued_without_an_endpoint_a_subscription_or_a_commit(app, receiver):
    app.save("Likes green tea")
    add(app.tenant, receiver.url, ["subject.erased"])
    app.save("Likes jazz")

    def erase_and_fail():
        with tenant_scope(app.tenant.id):
            erase_subject(as_system(app.tenant), "ada")
            assert len(deliveries()) == 1
            raise LookupError

    with pytest.raises(LookupError):
        erase_and_fail()
    wake_dispatcher()

    assert deliveries() == []
    assert not OrmQ.objects.exists()


@pytest.mark.parametrize("status", [500, 307])
def test_a_failure_or_redirect_is_retried_with_backoff_then_given_up_and_can_be_sent_again(
    app, receiver, status
):
    endpoint = add(app.tenant, receiver.url)
    receiver.status = status
    app.save("Likes green tea")
    dispatch()
    dispatch()
    assert len(receiver.calls) == 1

    for _ in RETRY_SECONDS:
        with time_machine.travel(deliveries()[0].due_at + timedelta(seconds=1)):
            dispatch()
    assert (deliveries()[0].status, deliveries()[0].result) == ("failed", str(status))
    assert len(receiver.calls) == len(RETRY_SECONDS) + 1

    receiver.status = 200
    as_admin(app.tenant, endpoints.redeliver, endpoint.id)
    dispatch()
    assert deliveries()[0].status == "delivered"
    assert len({headers["webhook-id"] for headers, _ in receiver.calls}) == 1
    with later(days=31):
        sweep()
    assert deliveries() == []


def test_an_endpoint_that_hangs_holds_up_no_other(app, receiver):
    with Receiver() as slow:
        slow.may_answer.clear()
        add(app.tenant, slow.url)
        add(app.tenant, receiver.url)
        app.save("Likes green tea")
        worker = threading.Thread(target=lambda: (dispatch(), connection.close()))
        worker.start()
        wait_until(lambda: slow.calls)
        app.save("Likes jazz")

        wait_until(lambda: [each.status for each in deliveries()].count("delivered") == 2)

        assert [each.attempts for each in deliveries() if each.status == "pending"] == [0, 0]
    worker.join()


@pytest.mark.usefixtures("receiver")  # which opens loopback
def test_over_https_an_event_goes_only_to_a_trusted_certificate_for_that_host(app, tmp_path, monkeypatch):
    monkeypatch.setattr(transport, "_tls", transport._tls.__wrapped__)
    with Receiver(self_signed(tmp_path)) as secure:
        assert transport.post(secure.url, {}, b"{}") == "tls"
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "memory.pem"))
        assert transport.post(secure.url.replace("127.0.0.1", "localhost"), {}, b"{}") == "tls"

        endpoint = add(app.tenant, secure.url, ["subject.erased"])
        app.save("Grows roses")
        app.ok("POST", "/erasures", {"subject": "ada"})
        dispatch()

    ((headers, body),) = secure.calls
    assert Webhook(endpoint.secret).verify(body, headers)["type"] == "subject.erased"
    assert [each.status for each in deliveries()] == [Delivery.Status.DELIVERED]


def test_an_attempt_has_a_time_limit(receiver, monkeypatch):
    monkeypatch.setattr(transport, "TIMEOUT_SECONDS", 0.1)
    receiver.may_answer.clear()

    assert transport.post(receiver.url, {}, b"{}") == "timeout"


def test_a_paused_endpoint_gets_its_events_later_and_one_task_sends_them(app, receiver):
    endpoint = add(app.tenant, receiver.url)
    as_admin(app.tenant, endpoints.change_endpoint, endpoint.id, "Shop", receiver.url, TYPES, enabled=False)
    app.save("Likes green tea")
    dispatch()
    assert receiver.calls == []

    as_admin(app.tenant, endpoints.change_endpoint, endpoint.id, "Shop", receiver.url, TYPES, enabled=True)
    wake_dispatcher()
    wake_dispatcher()

    assert OrmQ.objects.count() == 1


def test_a_task_that_was_lost_holds_webhooks_up_for_seconds_only(app, receiver):
    add(app.tenant, receiver.url)
    app.save("Likes green tea")
    wake_dispatcher()
    assert OrmQ.objects.all().delete()[0] == 1

    with later(seconds=10):
        wake_dispatcher()

    assert OrmQ.objects.count() == 1


def test_after_a_rotation_the_old_secret_signs_for_a_day(tenant, receiver):
    old = add(tenant, receiver.url)
    new = as_admin(tenant, endpoints.rotate_secret, old.id)

    def ping():
        as_admin(tenant, endpoints.send_ping, old.id)
        dispatch()
        headers, body = receiver.calls[-1]
        assert Webhook(new.secret).verify(body, headers)["type"] == "endpoint.ping"
        return Webhook(old.secret).verify(body, headers)

    assert ping()
    with later(hours=25), pytest.raises(WebhookVerificationError, match="No matching signature"):
        ping()


def test_the_resolved_address_is_checked_at_each_connection(receiver, settings):
    by_name = receiver.url.replace("127.0.0.1", "localhost")
    assert transport.post(by_name, {}, b"{}") == "204"

    settings.WEBHOOK_NETWORKS = []

    assert transport.post(by_name, {}, b"{}") == transport.post(receiver.url, {}, b"{}") == "refused_address"
    assert len(receiver.calls) == 1


def test_only_public_addresses_count_as_allowed():
    """Classifies text; nothing is looked up or connected to."""
    private = "127.0.0.2 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 :: ::1"
    private += " fe80::1 fd00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1"

    assert [address for address in private.split() if transport.is_allowed(address)] == []
    assert all(map(transport.is_allowed, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


@pytest.mark.parametrize(
    "url",
    [
        "ftp://a.example",
        "https://a:b@a.example",
        "http://127.0.0.1",
        "http://[",
        "http://a.example:99999",
        "a",
    ],
)
def test_a_bad_address_is_refused_when_it_is_entered(tenant, url):
    with pytest.raises(Invalid, match="url"):
        add(tenant, url)
