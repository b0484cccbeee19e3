import logging

import pytest
from django.db import connection
from django.http import HttpResponse
from django.test import Client
from django.urls import path
from django.utils.translation import get_language

from apps.core import sql
from memory_console import urls
from memory_console.logs import TextFreeFormatter

pytestmark = [pytest.mark.urls(__name__), pytest.mark.django_db]


def describe(request):
    return HttpResponse(f"{hasattr(request, 'session')} {get_language()}")


def cast(request, token):
    sql.run("SELECT %s::text::uuid", [request.GET["subject"]])


def lose_the_database(request):
    sql.run("SET ROLE NONE")
    sql.run("SELECT pg_terminate_backend(pg_backend_pid())")


def lose_the_database_before_the_session_is_saved(request):
    request.session["seen"] = True
    connection.ensure_connection()
    connection.connection.close()
    return HttpResponse()


urlpatterns = [
    *(
        path(prefix + route, view)
        for prefix in ("api/", "page/")
        for route, view in [("describe", describe), ("cast/<token>", cast), ("outage", lose_the_database)]
    ),
    path("page/late-outage", lose_the_database_before_the_session_is_saved),
    *urls.urlpatterns,
]
handler500 = urls.handler500


@pytest.fixture
def client():
    return Client(raise_request_exception=False, enforce_csrf_checks=True)


def test_pages_get_the_browser_middleware_and_the_api_does_not(client):
    page = client.get("/page/describe", headers={"Accept-Language": "de"})
    assert page.text.startswith("True")
    assert "default-src 'self'" in page["Content-Security-Policy"]
    assert "unsafe" not in page["Content-Security-Policy"]
    assert client.post("/page/describe").status_code == 403
    assert client.post("/api/describe").text == "False en"


def test_the_api_sends_a_content_policy_and_the_same_hsts_as_pages(client, settings):
    failed = client.get("/api/cast/a?subject=a")
    assert (failed.status_code, "Content-Security-Policy" in failed) == (500, True)
    assert "Strict-Transport-Security" not in Client().get("/api/describe")
    settings.SECURE_HSTS_SECONDS = 600
    settings.SECURE_HSTS_INCLUDE_SUBDOMAINS = settings.SECURE_HSTS_PRELOAD = True
    page, api = (Client().get(f"/{prefix}/describe", secure=True) for prefix in ("page", "api"))

    assert api["Strict-Transport-Security"] == page["Strict-Transport-Security"]
    assert "frame-ancestors 'none'" in api["Content-Security-Policy"]


def test_pages_refuse_a_host_name_that_is_not_ours(client):
    assert client.get("/page/describe", headers={"Host": "elsewhere.example"}).status_code == 400


@pytest.mark.parametrize("address", ["/api/nowhere", "/api/v1/"])
def test_an_unknown_api_route_is_answered_in_json(client, address):
    response = client.get(address)
    assert (response.status_code, response.json()["code"]) == (404, "not_found")


@pytest.mark.parametrize("address", ["/api/outage", "/page/outage", "/page/late-outage"])
def test_a_database_outage_gives_503_with_retry_after(client, address):
    response = client.get(address)
    assert (response.status_code, response["Retry-After"]) == (503, "2")


def test_a_connection_that_the_server_closed_costs_no_request(client, superuser):
    [backend] = sql.row("SELECT pg_backend_pid()")
    superuser.execute("SELECT pg_terminate_backend(%s, 10000)", [backend])
    # As Django does before each request, though its test client does not.
    connection.close_if_unusable_or_obsolete()
    assert client.get("/healthz").status_code == 200


@pytest.mark.parametrize("prefix", ["api", "page"])
def test_the_log_of_a_failure_names_the_route_and_the_code_but_no_value(client, caplog, prefix):
    secret = "marmalade"
    assert client.get(f"/{prefix}/cast/{secret}", {"subject": secret}).status_code == 500
    [record] = [record for record in caplog.records if record.name == "django.request"]
    assert logging.Formatter().format(record).count(secret) >= 2
    line = TextFreeFormatter().format(record)
    assert f"500 GET /{prefix}/cast/<token>" in line
    assert "InvalidTextRepresentation" in line
    assert secret not in line


def test_the_web_servers_report_of_a_failed_stream_loses_the_exceptions_text():
    report = "Application callable raised an exception\nValueError: marmalade"
    line = TextFreeFormatter().format(logging.makeLogRecord({"name": "_granian.utils", "msg": report}))
    assert line.endswith("Application callable raised an exception")
