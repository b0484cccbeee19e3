import secrets
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, urlencode

import pytest
from django.core.management import call_command

from tests.support.server import Server, free_port

PRINT_ROLE = (
    "shell",
    "-v",
    "0",
    "-c",
    "from apps.core import sql; print(*sql.row('SELECT current_user::text'))",
)


def refusal(result):
    assert result.returncode == 1
    [sentence] = result.stderr.splitlines()
    return sentence


@pytest.fixture
def outside(superuser, tmp_path):
    """An installation whose DATABASE_URL names a plain login that owns an empty database."""
    name, password = f"owner_{secrets.token_hex(4)}", "p@ss/w#rd"
    superuser.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{password}'")
    superuser.execute(f"CREATE DATABASE {name} OWNER {name}")
    address = urlencode({"host": superuser.info.host, "port": superuser.info.port})
    url = f"postgres://{name}:{quote(password, safe='')}@/{name}?{address}"
    yield Server(tmp_path, environment={"DATABASE_URL": url})
    superuser.execute(f"DROP DATABASE {name} WITH (FORCE)")
    superuser.execute(f"DROP ROLE {name}")


def test_simultaneous_first_commands_share_one_database_and_the_last_stops_it(tmp_path):
    installation = Server(tmp_path)
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: installation.run(*PRINT_ROLE), range(2)))
    assert [result.stdout for result in results] == ["memory_console_app\n"] * 2
    assert (installation.data_dir / "postgres/PG_VERSION").exists()
    assert not (installation.data_dir / "postgres/postmaster.pid").exists()


def test_a_plain_login_is_told_to_add_the_extension(outside):
    assert "CREATE EXTENSION vector" in refusal(outside.run(*PRINT_ROLE, check=False))
    assert not (outside.data_dir / "postgres").exists()


def test_an_unreachable_database_gets_one_sentence_without_the_password(tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"postgres://app:marmalade@127.0.0.1:{not_listening.getsockname()[1]}/memory"
        installation = Server(tmp_path, environment={"DATABASE_URL": url})
        sentence = refusal(installation.run("serve", "--port", str(free_port()), check=False))
    assert "check DATABASE_URL" in sentence
    assert "marmalade" not in sentence


def test_a_model_that_cannot_be_had_gets_one_sentence_and_leaves_nothing_running(tmp_path):
    installation = Server(
        tmp_path, environment={"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    )
    sentence = refusal(installation.run("serve", "--port", str(free_port()), check=False))
    assert "MEMORY_CONSOLE_EMBEDDING_MODEL" in sentence
    assert not (installation.data_dir / "postgres/postmaster.pid").exists()


def test_data_of_another_major_version_is_refused_and_left_alone(tmp_path):
    installation = Server(tmp_path)
    cluster = installation.data_dir / "postgres"
    cluster.mkdir(parents=True)
    (cluster / "PG_VERSION").write_text("16\n")
    assert "PostgreSQL 16, not 18" in refusal(installation.run("migrate", check=False))
    assert [path.name for path in cluster.iterdir()] == ["PG_VERSION"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://localhost/memory"),
        ("MEMORY_CONSOLE_URL", "memory.example.com"),
        ("MEMORY_CONSOLE_EMAIL_URL", "mail.example.com"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, name, value):
    assert name in refusal(Server(tmp_path, environment={name: value}).run("check", check=False))


def test_an_https_address_is_all_that_the_deployment_checks_ask_for(tmp_path):
    installation = Server(tmp_path, environment={"MEMORY_CONSOLE_URL": "https://memory.example.com"})
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING").stdout
    assert not (installation.data_dir / "postgres").exists()


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out


def test_help_lists_the_products_commands_and_not_the_frameworks(tmp_path):
    lines = Server(tmp_path).run("help").stdout.splitlines()
    listed = {line.split()[0] for line in lines if line.startswith(" ")}
    assert {"serve", "create_key", "backup"} <= listed
    assert listed.isdisjoint({"flush", "createsuperuser", "makemigrations"})
