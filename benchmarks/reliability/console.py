"""An admin who works in the console through the TLS proxy, and what must hold there."""

import re

import httpx

from benchmarks.reliability.report import Report
from tests.support.server import Server

EMAIL, PASSWORD = "admin@example.com", "three quiet herons wade"
_CSRF_FIELD = re.compile(r'name="csrfmiddlewaretoken" value="([^"]+)"')


class Console:
    def __init__(self, browser: httpx.Client) -> None:
        self.browser = browser
        self.home = ""

    def submit(self, page: str, action: str = "", *, origin: str = "", **fields: object) -> httpx.Response:
        """Opens a page and posts a form of it."""
        (token, *_) = _CSRF_FIELD.findall(self.browser.get(page).raise_for_status().text)
        headers = {"Origin": origin or str(self.browser.base_url).rstrip("/")}
        return self.browser.post(
            action or page, data={"csrfmiddlewaretoken": token, **fields}, headers=headers
        )

    def create_key(self, *permissions: str) -> str:
        page = self.submit(f"{self.home}api-keys/new/", name="check", permissions=list(permissions))
        return re.findall(r"mck_[\w-]{30,}", page.text)[0]

    def revoke_latest_key(self) -> None:
        listed = self.browser.get(f"{self.home}api-keys/").text
        self.submit(re.findall(r'href="([^"]+/revoke/)"', listed)[0])


def enter(report: Report, browser: httpx.Client, nodes: list[Server]) -> Console:
    """Creates the first admin from the link that `serve` printed, and signs in afresh."""
    console, public = Console(browser), str(browser.base_url).rstrip("/")
    links = [re.findall(r"\S+/setup/\S+", node.output)[0] for node in nodes]
    link = next(link for link in links if browser.get(link).status_code == 200)
    console.submit(link, name="Nodes", email=EMAIL, password=PASSWORD, personal="no")
    browser.cookies.clear()

    credentials = {"login": EMAIL, "password": PASSWORD}
    elsewhere = console.submit("/accounts/login/", origin="https://elsewhere.example", **credentials)
    tokenless = browser.post("/accounts/login/", data=credentials, headers={"Origin": public})
    statuses = [elsewhere.status_code, tokenless.status_code]
    report.promise(
        "Sign-in from another origin, or without its token, fails", statuses == [403, 403], statuses
    )
    home = console.submit("/accounts/login/", **credentials)
    console.home = re.findall(r"/console/[\da-f-]{36}/", home.url.path)[0]
    report.promise("Sign-in works over TLS", home.status_code == 200, home.status_code)

    hsts, of_api = (each.headers.get("Strict-Transport-Security") for each in (home, browser.get("/api/v1/")))
    report.promise("Pages and the API send HSTS", hsts and hsts == of_api, hsts)
    plain = httpx.get(f"{nodes[0].url}/accounts/login/", trust_env=False, timeout=60)
    redirected = plain.headers.get("Location") == f"{public}/accounts/login/"
    report.promise("A page asked for over HTTP is redirected", redirected, plain.status_code)
    checked = nodes[0].run("check", "--deploy", "--fail-level", "DEBUG", check=False)
    report.promise(
        "`check --deploy` is clean", not checked.returncode, (checked.stdout + checked.stderr).strip()
    )
    return console
