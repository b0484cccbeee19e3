"""One real server, which these tests damage in turn. It lives where installations most often go wrong."""

import os
import re
import signal
import stat
from contextlib import closing, suppress
from http.client import HTTPConnection

import httpx
import psutil
import pytest
from django.core import signing
from django_q.conf import Conf
from django_q.signing import PickleSerializer

from tests.support.server import Server, wait_until

EARLIER_KEY = "an-earlier-secret-key"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    home.chmod(0o700)
    return home


@pytest.fixture(scope="module")
def server(home):
    folder = home / "Zoë's files, old" / ("long " * 30)
    server = Server(folder, environment={"MEMORY_CONSOLE_SECRET_KEY_FALLBACKS": EARLIER_KEY})
    try:
        server.start("--workers", "1")
        yield server
    finally:
        server.stop()


def have_ended(processes):
    def has_ended(process):
        with suppress(psutil.NoSuchProcess):
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(has_ended, processes))


def enqueue(server, function, *arguments, key=None):
    task = {
        "id": "1",
        "name": "test",
        "func": f"tests.startup.tasks.{function}",
        "args": arguments,
        "kwargs": {},
    }
    key = key or (server.data_dir / "secret-key").read_text()
    payload = signing.dumps(task, key=key, salt=Conf.PREFIX, serializer=PickleSerializer)
    with server.superuser() as database:
        database.execute(
            "INSERT INTO django_q_ormq (key, payload, lock) VALUES (%s, %s, now())", [Conf.PREFIX, payload]
        )


def run_a_task(server, **signed_with):
    proof = server.folder / "proof"
    proof.unlink(missing_ok=True)
    enqueue(server, "touch", str(proof), **signed_with)
    return wait_until(proof.exists)


def test_the_first_start_prints_a_link_that_can_create_the_first_admin(server):
    link = re.search(rf"{server.url}/setup/\S+", server.output)[0]
    assert 'name="password"' in httpx.get(link, trust_env=False, timeout=60).raise_for_status().text


def test_the_database_and_secrets_are_private(server, home):
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    for name in (".", "postgres", "secret-key", "postgres-password"):
        assert (server.data_dir / name).stat().st_mode & 0o077 == 0
    assert server.child("postgres").uids().real != 0
    with server.superuser() as database:
        assert database.execute("SHOW listen_addresses").fetchone() == ("",)
        assert database.execute("SHOW fsync").fetchone() == ("on",)
        assert database.execute("SELECT DISTINCT auth_method FROM pg_hba_file_rules").fetchall() == [
            ("scram-sha-256",)
        ]
        assert database.execute("SELECT lower('ÉЖ')").fetchone() == ("éж",)


def test_a_failed_statement_leaves_no_text_in_the_database_log(server):
    with server.superuser() as database, pytest.raises(Exception, match="marmalade"):
        database.execute("SELECT 'marmalade'::uuid")
    log = (server.data_dir / "postgres.log").read_text()
    assert "ready to accept connections" in log
    assert "marmalade" not in log


def test_a_connection_outlives_a_body_that_no_view_read(server):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        # A list is sent in chunks, with no stated length.
        for body in [b"x" * 500_000, [b"x" * 250_000] * 2] * 3:
            connection.request("POST", "/api/nowhere", body)
            response = connection.getresponse()
            response.read()
            assert (response.status, response.will_close) == (404, False)


def test_a_second_server_on_the_same_port_is_refused(server):
    result = server.run("serve", "--port", str(server.port), check=False)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert "--port" in result.stderr


def test_another_command_shares_the_database_and_leaves_it_running(server):
    postgres = server.child("postgres")
    headers = {"Authorization": f"Bearer {server.create_key()}"}
    assert server.child("postgres") == postgres
    recall = httpx.post(
        f"{server.url}/api/v1/recall", json={"subject": "ada", "query": "tea"}, headers=headers
    )
    assert recall.json()["abstained"]


def test_a_task_queued_under_an_earlier_secret_key_still_runs(server):
    assert run_a_task(server, key=EARLIER_KEY)


def test_a_failed_task_is_logged_without_its_message_and_not_stored(server):
    enqueue(server, "fail_quoting", "marmalade")
    wait_until(lambda: "fail_quoting failed" in server.output)
    with server.superuser() as database:
        wait_until(lambda: not database.execute("SELECT FROM django_q_ormq").rowcount)
        assert not database.execute("SELECT FROM django_q_task").rowcount
    assert "ValueError" in server.output
    assert "marmalade" not in server.output


def test_the_processes_are_forks_of_a_supervisor_with_one_thread(server):
    supervisor, *_ = server.processes()
    forks = [server.child("duties"), *server.child("web").children(), *server.child("cluster").children()]

    assert supervisor.num_threads() == 1
    assert {tuple(each.cmdline()) for each in forks} == {tuple(supervisor.cmdline())}


def test_callers_are_told_to_retry_until_a_killed_web_server_task_worker_and_database_are_back(server):
    def refusal():
        with suppress(httpx.TransportError):
            answer = httpx.post(f"{server.url}/api/v1/recall", content=b"x" * 2_000_000, verify=False)
            return answer if answer.status_code == 503 else None

    supervisor, *_ = server.processes()
    web, cluster, duties, postgres = map(server.child, ("web", "cluster", "duties", "postgres"))
    doomed = [web, *web.children(), cluster, *cluster.children(), duties, postgres]
    supervisor.suspend()  # or the web server would be back before anybody had missed it
    try:
        os.killpg(web.pid, signal.SIGKILL)
        answer = wait_until(refusal, seconds=20)
    finally:
        supervisor.resume()
    assert (answer.json()["code"], answer.headers["Retry-After"]) == ("unavailable", "2")

    wait_until(lambda: all(server.is_healthy() for _ in range(20)))
    for process in (server.child("web"), cluster.children()[0], duties, postgres):
        process.kill()
    wait_until(lambda: have_ended(doomed))
    wait_until(lambda: all(server.is_healthy() for _ in range(20)))
    assert run_a_task(server)
    assert server.child("duties") not in (None, duties)


def test_nothing_outlives_a_killed_supervisor_and_the_next_start_has_the_data(server):
    with server.superuser() as database:
        database.execute("CREATE TABLE survivor AS SELECT 42 AS answer")
    processes = server.processes()
    server.process.kill()
    server.process.wait()
    wait_until(lambda: have_ended(processes))
    # As after a power cut, when another program has since been given the server's process id.
    (server.data_dir / "postgres/postmaster.pid").write_text(f"{os.getpid()}\n")

    server.start("--workers", "1")
    with server.superuser() as database:
        assert database.execute("SELECT answer FROM survivor").fetchone() == (42,)


def test_ctrl_c_stops_everything(server):
    assert run_a_task(server)
    processes = server.processes()
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(60) == 0
    assert wait_until(lambda: have_ended(processes), seconds=5)
    assert "Traceback" not in server.output
