"""Runs the docs' Python snippets as they are written."""

import os
import re
import subprocess
import sys

import pytest
from django.test import override_settings

from tests.support.adapters import CLIENT_FOLDER, ROOT
from tests.support.scripted_llm import scripted_llm

SNIPPETS = [
    snippet
    for page in ("client.md", "mem0.md")
    for snippet in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
]
# What each prints, in the order of the docs.
PRINTED = ["Prefers green tea", "/panel/enter/", "mct_", "Has a beagle called Biscuit", "beagle"]


@pytest.mark.parametrize(("snippet", "printed"), list(zip(SNIPPETS, PRINTED, strict=True)), ids=PRINTED)
def test_a_snippet_runs(app, live_server, tmp_path, snippet, printed):
    # The model is the example app's, not the server's.
    with scripted_llm("Noted.") as llm, override_settings(LLM_URL=""):
        variables = {
            "MEMORY_CONSOLE_URL": live_server.url,
            "MEMORY_CONSOLE_KEY": app.secret,
            "OPENAI_BASE_URL": llm.url,
            "OPENAI_API_KEY": "unused",
            "MODEL": "scripted",
            "MEM0_TELEMETRY": "false",
            "MEM0_DIR": str(tmp_path),
        }
        ended = subprocess.run(
            [sys.executable, "-c", snippet],
            input="I live in Leeds.\n/memory\n",
            env=os.environ | variables,
            cwd=CLIENT_FOLDER,
            capture_output=True,
            text=True,
        )

    assert (ended.returncode, ended.stderr) == (0, "")
    assert printed in ended.stdout
