"""Two nodes on one outside PostgreSQL, behind a TLS proxy, must behave as one."""

import argparse
import secrets
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from benchmarks.outside_postgres import OutsidePostgres, outside_postgres
from benchmarks.reliability import aftermath
from benchmarks.reliability.caller import Caller
from benchmarks.reliability.console import Console, enter
from benchmarks.reliability.report import Report
from benchmarks.reliability.texts import proposal, things
from benchmarks.reliability.tls_proxy import tls_proxy
from benchmarks.reliability.traffic import send_turn
from benchmarks.tables import print_table
from tests.support.server import Server, free_port, wait_until

SUPERUSER, PLAIN_LOGIN = "Superuser", "Plain login"
OWNERS = {SUPERUSER: "memory_console_app", PLAIN_LOGIN: "memory"}
TOKEN_RATE = 20
SCHEDULES = 20
SCHEDULER_SECONDS = 40  # django-q looks at its schedules every 30
SUBJECT = "ada"
LARGEST_BODY = 16 * 1024 * 1024

_DO_TIMED_WORK = """
from django_q.scheduler import scheduler
from apps.audit.keeping import keep_log
scheduler()
keep_log()
"""


def run(postgres: OutsidePostgres, login: str, *, hurried: bool = False) -> Report:
    """Hurried, it does on both nodes at once what their timers would do within a minute."""
    report, port = Report(), free_port()
    name, url = _empty_database(postgres, login)
    with (
        tempfile.TemporaryDirectory(prefix="nodes-") as scratch,
        _two_nodes(Path(scratch), url, f"https://127.0.0.1:{port}") as nodes,
        tls_proxy(Path(scratch), port, nodes[0].port) as (proxy, trust),
        httpx.Client(
            base_url=f"https://127.0.0.1:{port}",
            verify=trust,
            follow_redirects=True,
            trust_env=False,
            timeout=60,
        ) as browser,
        postgres.superuser(name) as database,
    ):
        print(f"{login}: PostgreSQL {database.info.parameter_status('server_version')}, behind {proxy}.")
        applied = Counter(database.execute("SELECT app, name FROM django_migrations"))
        applied.update(database.execute("SELECT func FROM django_q_schedule"))
        report.none_of(
            "No migration or schedule is applied twice", applied.total() - len(applied), len(applied)
        )
        query = "SELECT DISTINCT tableowner::text FROM pg_tables WHERE schemaname = 'public'"
        owners = [owner for (owner,) in database.execute(query)]
        report.promise("No superuser owns a table", owners == [OWNERS[login]], ", ".join(owners))
        console = enter(report, browser, nodes)
        pair = Pair(report, nodes, console, database, console.create_key("read", "write", "erase"))
        pair.check_changes()
        pair.check_links()
        pair.check_largest_body()
        pair.check_revocation()
        pair.check_rate_limit()
        pair.check_lease()
        pair.check_timed_work(Path(scratch) / "fired", hurried=hurried)
        pair.check_survival()
    return report


def _empty_database(postgres: OutsidePostgres, login: str) -> tuple[str, str]:
    name, user = ("by_superuser", "postgres") if login == SUPERUSER else ("by_plain_login", "memory")
    with postgres.superuser() as database:
        if login == PLAIN_LOGIN:
            database.execute(f"CREATE ROLE {user} LOGIN PASSWORD '{postgres.password}'")
        database.execute(f"CREATE DATABASE {name} OWNER {user}")
    if login == PLAIN_LOGIN:
        with postgres.superuser(name) as database:
            database.execute("CREATE EXTENSION vector")
    return name, postgres.url(name, user)


@contextmanager
def _two_nodes(folder: Path, database_url: str, public_url: str) -> Iterator[list[Server]]:
    environment = {
        "DATABASE_URL": database_url,
        "MEMORY_CONSOLE_URL": public_url,
        "MEMORY_CONSOLE_SECRET_KEY": secrets.token_urlsafe(48),
        "MEMORY_CONSOLE_SUBJECT_TOKEN_RATE": str(TOKEN_RATE),
    }
    nodes = [Server(folder / name, environment=environment) for name in "ab"]
    try:
        # One worker each, so that a node's one cache is certainly warm.
        _on_both(nodes, lambda node: node.start("--workers", "1"))
        yield nodes
    finally:
        _on_both(nodes, Server.stop)


def _on_both(nodes: list[Server], action: Callable[[Server], object]) -> None:
    with ThreadPoolExecutor() as pool:
        list(pool.map(action, nodes))


@dataclass
class Pair:
    report: Report
    nodes: list[Server]
    console: Console
    database: aftermath.Database
    secret: str

    def callers(self, secret: str = "") -> list[Caller]:
        return [Caller(node.port, secret or self.secret, []) for node in self.nodes]

    def statuses(self, secret: str) -> list[int]:
        """Of one request to each node, which is not repeated."""
        headers = {"Authorization": f"Bearer {secret}"}
        urls = [f"{node.url}/api/v1/memories?subject={SUBJECT}" for node in self.nodes]
        return [httpx.get(url, headers=headers, trust_env=False, verify=False).status_code for url in urls]

    def recalled_on(self, subject: str, content: str) -> int:
        answers = [
            api.ok("POST", "/recall", {"subject": subject, "query": content}) for api in self.callers()
        ]
        return sum(content in [item["content"] for item in answer["items"]] for answer in answers)

    def check_changes(self) -> None:
        """Each node makes each change in turn, with both caches warm."""
        wrong: Counter[str] = Counter()
        for number, api in enumerate(self.callers()):
            subject = f"person-{number}"
            old, new, other = (f"Likes {things(3 * number + each)}" for each in range(3))
            written = api.ok("POST", "/memories", proposal(subject, old))
            api.ok("POST", "/memories", proposal(subject, other))
            path = f"/memories/{written['memory']['id']}?subject={subject}"
            wrong["a write"] += 2 - self.recalled_on(subject, old)
            api.ok("PATCH", path, {"content": new})
            wrong["an edit"] += self.recalled_on(subject, old) + 2 - self.recalled_on(subject, new)
            api.ok("DELETE", path)
            wrong["a delete"] += self.recalled_on(subject, new) + 2 - self.recalled_on(subject, other)
            api.ok("POST", "/erasures", {"subject": subject})
            wrong["an erasure"] += self.recalled_on(subject, other)
        for change, times in wrong.items():
            self.report.promise(
                f"The next recall on each node reflects {change}", not times, f"{times} did not"
            )

    def check_links(self) -> None:
        url = self.callers()[1].ok("POST", "/panel-links", {"subject": SUBJECT})["url"]
        works = url.startswith("https://") and self.console.browser.get(url).status_code == 200
        self.report.promise(
            "One node's panel link is https, and opens on the other", works, url.split(":")[0]
        )
        jar = list(self.console.browser.cookies.jar)
        loose = sum(
            not (each.secure and each.name.startswith("__Host-") and each.path == "/") for each in jar
        )
        self.report.none_of("No cookie lacks `Secure` or `__Host-`", loose, len(jar))
        cookies = "; ".join(f"{cookie.name}={cookie.value}" for cookie in jar)
        page = httpx.get(
            f"{self.nodes[1].url}{self.console.home}api-keys/",
            headers={"Cookie": cookies, "X-Forwarded-Proto": "https"},
            trust_env=False,
            timeout=60,
        )
        self.report.promise("A sign-in holds on the other node", page.status_code == 200, page.status_code)

    def check_largest_body(self) -> None:
        body = b'{"subject": "ada", "query": "tea"}'.ljust(LARGEST_BODY)
        headers = {"Authorization": f"Bearer {self.secret}", "Content-Type": "application/json"}
        status = self.console.browser.post("/api/v1/recall", content=body, headers=headers).status_code
        self.report.promise("The API takes its largest body through the proxy", status == 200, status)

    def check_revocation(self) -> None:
        secret = self.console.create_key("read")
        before = self.statuses(secret)
        self.console.revoke_latest_key()
        after = self.statuses(secret)
        kept = (before, after) == ([200, 200], [401, 401])
        self.report.promise("A revoked API key fails on both at once", kept, f"{before}, then {after}")

    def check_rate_limit(self) -> None:
        minute = None
        while minute != time.time() // 60:  # the count starts again each minute
            minute = time.time() // 60
            token = self.callers()[0].ok("POST", "/subject-tokens", {"subject": SUBJECT})["token"]
            seen = Counter(status for _ in range(TOKEN_RATE) for status in self.statuses(token))
        found = f"{seen[200]} of {seen.total()} served"
        self.report.promise(f"A limit of {TOKEN_RATE} is shared", seen[200] == seen[429] == TOKEN_RATE, found)

    def check_lease(self) -> None:
        self.callers()[0].ok("POST", "/memories", proposal(SUBJECT, "Has asthma", category="health"))
        reviewer = self.callers(self.nodes[1].create_key("Nodes", "review"))[1]
        self.console.submit(f"{self.console.home}queue/", f"{self.console.home}queue/next/")
        (case,) = reviewer.ok("GET", "/reviews")["items"]
        decision = {"decision": "approve", "version": case["version"]}
        answer = reviewer("POST", f"/reviews/{case['id']}/decision", decision)
        leased = answer.body.get("code") == "leased"
        self.report.promise("A case leased on one node is leased on the other", leased, answer.status)

    def check_timed_work(self, folder: Path, *, hurried: bool) -> None:
        """Each firing of a schedule makes a file with a new name."""
        folder.mkdir()
        self.database.cursor().executemany(
            """INSERT INTO django_q_schedule (func, kwargs, schedule_type, minutes, repeats, next_run)
            VALUES ('tempfile.mkstemp', %s, 'H', NULL, -1, now())""",
            [[repr({"dir": str(folder), "prefix": f"{number}-"})] for number in range(SCHEDULES)],
        )
        if hurried:
            _on_both(self.nodes, lambda node: node.run("shell", "-c", _DO_TIMED_WORK))
        else:
            time.sleep(SCHEDULER_SECONDS)
        wait_until(lambda: not self.database.execute("SELECT FROM django_q_ormq").rowcount)
        fired = Counter(path.name.split("-")[0] for path in folder.iterdir())
        once = fired.total() == len(fired) == SCHEDULES
        self.report.promise(
            "A schedule fires once", once, f"{fired.total()} firings of {SCHEDULES} schedules"
        )

        seals = {number for (number,) in self.database.execute("SELECT number FROM audit_seal")}
        for name, field, expected in (
            ("ledger", "id", aftermath.removal_events(self.database)),
            ("checkpoints", "number", seals),
        ):
            self._check_copied(name, field, expected)

    def _check_copied(self, name: str, field: str, expected: set[int]) -> None:
        def missing() -> int:
            return sum(len(expected - aftermath.journal(node, name, field)) for node in self.nodes)

        with suppress(TimeoutError):
            wait_until(lambda: not missing(), seconds=45)
        self.report.none_of(f"Nothing is missing from either node's {name}", missing(), 2 * len(expected))

    def check_survival(self) -> None:
        doomed, survivor = self.nodes
        clusters = sum(bool(node.child("cluster")) for node in self.nodes)
        self.report.promise("Each node has run a job cluster", clusters == 2, clusters)
        doomed.process.kill()
        doomed.process.wait()
        api = self.callers()[1]
        api.ok("POST", "/erasures", {"subject": SUBJECT})
        path = f"/jobs/{send_turn(api, 'bob', 0)[1]}?subject=bob"
        wait_until(lambda: api.ok("GET", path)["results"])
        failed = len(api.seen) - api.seen.count("200")
        self.report.promise(
            "With one node killed, the other serves and runs jobs", not failed, f"{failed} errors"
        )
        aftermath.check_log(self.report, survivor, self.database, " on the survivor")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--postgres-bin", type=Path, required=True, help="PostgreSQL's programs, with pgvector"
    )
    with outside_postgres(parser.parse_args().postgres_bin.resolve()) as postgres:
        reports = {login: run(postgres, login) for login in (SUPERUSER, PLAIN_LOGIN)}
    rows = [
        [each[0][0], *(f"{'yes' if kept else '**no**'}: {found}" for _, found, kept in each)]
        for each in zip(*(report.rows for report in reports.values()), strict=True)
    ]
    print_table("Two nodes", ["Promise", *reports], rows)
    raise SystemExit(any(report.broken for report in reports.values()))


if __name__ == "__main__":
    main()
