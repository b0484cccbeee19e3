"""Times the dashboard over HTTP, as a signed-in admin, on a real `serve` with a large request log.

Run with `python -m benchmarks.dashboard`. One recall and its report go through the API; the other requests
are varied copies of its row, made in SQL and spread over 89 days. The server's own schedule rolls them up.
"""

import argparse
import re
import time
from typing import Any
from urllib.parse import urlsplit

import httpx
import psycopg

from benchmarks.json_client import JsonClient
from benchmarks.tables import p50_and_p95, print_table
from tests.support.server import Server, running_server, wait_until

UNROLLED = 6_000  # a minute of traffic at 100 requests a second
PAGES = {
    "Dashboard, 24 hours": "dashboard/?period=24h",
    "Dashboard, 7 days": "dashboard/?period=7d",
    "Dashboard, 30 days": "dashboard/?period=30d",
    "Dashboard, 90 days": "dashboard/?period=90d",
    "Requests": "requests/",
    "Requests, with a filter that nothing meets": "requests/?only=denied",
}

Database = psycopg.Connection[Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="requests in the log")
    parser.add_argument("--runs", type=int, default=30, help="times that each page is fetched")
    options = parser.parse_args()
    rows, runs = options.rows, options.runs
    with running_server() as server, server.superuser() as database:
        key = server.create_key("default", "read,write,admin")
        original = _reported_recall(JsonClient(server.port, "/api/v1", key))
        browser, console = _signed_in_admin(server)
        paths = {name: console + path for name, path in PAGES.items()} | {"Metrics": "/metrics"}
        browser.headers["Authorization"] = f"Bearer {key}"

        _copy_request(database, original, rows, "1 minute", "89 days")
        database.execute("VACUUM ANALYZE")
        _await_rollup(database, rows)
        settled = {name: _timed(browser, path, runs) for name, path in paths.items()}
        _copy_request(database, original, UNROLLED, "0", "0")
        busy = {name: _timed(browser, path, runs) for name, path in paths.items()}
        assert _counted_requests(browser) == rows + UNROLLED + 2

    head = ["Page, ms, p50 / p95", "All rolled up", f"{UNROLLED:,} more not yet rolled up"]
    print_table(
        f"Monitoring at {rows:,} requests", head, [[name, settled[name], busy[name]] for name in paths]
    )


def _reported_recall(call: JsonClient) -> str:
    source = {"kind": "user", "id": "benchmark"}
    items = [
        {"subject": "reader", "content": f"Likes {thing}", "category": "preference", "source": source}
        for thing in ("green tea", "black coffee", "orange juice")
    ]
    call("POST", "/memories/batch", {"items": items})
    answer = call("POST", "/recall", {"subject": "reader", "query": "What does she like to drink?"})
    request_id: str = answer["request_id"]
    call("POST", "/telemetry", {"request_id": request_id, "used": [answer["items"][0]["id"]], "citations": 1})
    return request_id


def _signed_in_admin(server: Server) -> tuple[httpx.Client, str]:
    """A client with an admin's session, and the address of their console."""
    link = server.run(
        "invite", "--tenant", "default", "--email", "admin@example.com", "--role", "admin"
    ).stdout
    browser = httpx.Client(base_url=server.url, trust_env=False, follow_redirects=True, timeout=60)
    path = urlsplit(link.strip()).path
    (token,) = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(path).text)
    form = {"password": "a long invented passphrase", "csrfmiddlewaretoken": token}
    return browser, browser.post(path, data=form).raise_for_status().url.path


def _copy_request(database: Database, original: str, copies: int, youngest: str, span: str) -> None:
    """Each with the audit event that a recall also writes, since the figures read that log too."""
    changed = {
        "id": "gen_random_uuid()",
        "at": "now() - %(youngest)s::interval - %(span)s::interval * (1 - n::float8 / %(copies)s)",
        "stale": "(random() < 0.02)::int",
        "report": """report || jsonb_build_object(
            'uncited_claims', (random() * 2)::int, 'cache_hit', random() < 0.5,
            'task_success', random() < 0.9, 'latency_ms', (500 + random() * 2000)::int,
            'cost', random() / 50)""",
    }
    columns = [column.name for column in database.execute("TABLE audit_request LIMIT 0").description or ()]
    database.execute(
        f"""
        WITH copied AS (
            INSERT INTO audit_request SELECT {", ".join(changed.get(each, each) for each in columns)}
            FROM audit_request, generate_series(1, %(copies)s) AS n WHERE id = %(original)s
            RETURNING id, at, tenant_id, subject_id, api_key_id
        )
        INSERT INTO audit_event (at, tenant_id, action, actor_kind, actor_id, subject_id, object_id, details)
        SELECT at, tenant_id, 'recall.served', 'api_key', api_key_id, subject_id, id, '{{}}' FROM copied
        """,
        {"original": original, "copies": copies, "youngest": youngest, "span": span},
    )


def _await_rollup(database: Database, rows: int) -> None:
    """Then stops the rollup, so that what is added next has to be read live."""

    def is_done() -> bool:
        time.sleep(1)
        return bool(
            database.execute(
                "SELECT FROM monitoring_bucket HAVING sum(requests) = %s"
                " AND (SELECT until > now() - interval '1 minute' FROM monitoring_rollupprogress)",
                [rows + 2],
            ).rowcount
        )

    database.execute("DELETE FROM monitoring_rollupprogress")  # the copies are dated before it
    database.execute("UPDATE django_q_schedule SET next_run = now() WHERE name = 'monitor'")
    wait_until(is_done, seconds=900)
    database.execute("UPDATE django_q_schedule SET next_run = now() + '1 day' WHERE name = 'monitor'")


def _timed(browser: httpx.Client, path: str, runs: int) -> str:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        response = browser.get(path, follow_redirects=False)
        times.append((time.perf_counter() - started) * 1000)
        assert response.status_code == 200, (path, response.status_code)
    return p50_and_p95(times)


def _counted_requests(browser: httpx.Client) -> float:
    lines = browser.get("/metrics").text.splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith("memory_console_requests_total"))


if __name__ == "__main__":
    main()
