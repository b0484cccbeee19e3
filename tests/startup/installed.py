"""Checks an installed `memory-console` from an empty folder: python -m tests.startup.installed PROGRAM"""

import re
import sys

import httpx

from tests.support.server import running_server


def main(program):
    with running_server(program=[program]) as server:
        page = httpx.get(re.search(r"http\S+/setup/\S+", server.output)[0], follow_redirects=True)
        page.raise_for_status()
        assets = re.findall(r'"(/static/[^"]+)"', page.text)
        assert assets
        for asset in assets:
            httpx.get(server.url + asset).raise_for_status()

        headers = {"Authorization": f"Bearer {server.create_key()}"}
        with httpx.Client(base_url=f"{server.url}/api/v1", headers=headers) as api:
            memory = {
                "content": "Prefers green tea",
                "category": "preference",
                "source": {"kind": "user", "id": "1"},
            }
            api.post("/memories", json={"subject": "ada", **memory}).raise_for_status()
            recalled = api.post("/recall", json={"subject": "ada", "query": "Which tea?"}).json()
        assert [item["content"] for item in recalled["items"]] == ["Prefers green tea"]
    assert server.process.returncode == 0
    print("The installed command serves pages, static files and the API.")


if __name__ == "__main__":
    main(sys.argv[1])
