import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from django.db import connection

from apps.accounts import rate_limits
from apps.api import fair_share
from apps.api.routes import recall as recall_routes
from apps.core.errors import TooMany
from tests.support.server import wait_until

RECALL = ("POST", "/recall", {"subject": "ada", "query": "tea"})


def test_processes_share_a_credentials_limit_and_it_lifts_the_next_minute(
    app, settings, time_machine, monkeypatch
):
    settings.API_KEY_RATE = 4
    start = datetime.now(UTC).replace(second=15)
    time_machine.move_to(start, tick=False)
    statuses = []
    for _ in range(3):
        monkeypatch.setattr(rate_limits, "_allowances", rate_limits._Allowances())  # as another process
        statuses += [app.call(*RECALL).status_code for _ in range(2)]

    assert statuses == [200] * 4 + [429] * 2
    assert app.call(*RECALL).headers["Retry-After"] == "45"
    assert app.with_key("read").call(*RECALL).status_code == 200
    time_machine.move_to(start + timedelta(minutes=1), tick=False)
    assert app.call(*RECALL).status_code == 200


def test_a_tenants_long_requests_leave_threads_for_another(app, outsider, settings, monkeypatch):
    settings.WEB_THREADS = 4
    waiting, release, real_recall = [], threading.Event(), recall_routes.recall

    def slow_recall(actor, question):
        if question.limit == 1:
            waiting.append(actor)
            release.wait(60)
        return real_recall(actor, question)

    def large_request():
        try:
            return app.call(
                "POST", "/recall", {"subject": "ada", "query": "茶" * 7_000, "limit": 1}
            ).status_code
        finally:
            connection.close()

    monkeypatch.setattr(recall_routes, "recall", slow_recall)
    with ThreadPoolExecutor(2) as pool:
        running = [pool.submit(large_request) for _ in range(2)]
        wait_until(lambda: len(waiting) == 2)
        refused, served = app.call(*RECALL), outsider.call(*RECALL)
        release.set()

    assert (refused.status_code, refused.headers["Retry-After"], served.status_code) == (429, "1", 200)
    assert [each.result() for each in running] == [200, 200]
    assert app.call(*RECALL).status_code == 200


def test_beside_another_tenant_only_two_large_requests_run_and_a_repeat_is_refused_early(
    app, outsider, monkeypatch
):
    monkeypatch.setattr(fair_share, "_turns", fair_share._Turns())
    monkeypatch.setattr(fair_share, "COMPANY_SECONDS", 600)
    large = SimpleNamespace(META={"CONTENT_LENGTH": "100000", "HTTP_AUTHORIZATION": "Bearer loud"})
    for thread in range(3):  # alone
        monkeypatch.setattr(fair_share, "threading", SimpleNamespace(get_ident=lambda thread=thread: thread))
        fair_share.take_turn(large, app.tenant.id)
    monkeypatch.setattr(fair_share, "threading", threading)

    assert outsider.call(*RECALL).status_code == 200
    assert fair_share.early_refusal(large.META) is None
    with pytest.raises(TooMany):
        fair_share.take_turn(large, app.tenant.id)
    assert fair_share.early_refusal(large.META).code == "busy"
    assert fair_share.early_refusal(large.META | {"HTTP_AUTHORIZATION": "Bearer quiet"}) is None
    assert app.call(*RECALL).status_code == 200
