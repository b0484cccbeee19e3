"""The product's settings, on a throw-away data folder and never on the developer's own database."""

import atexit
import os
import shutil
import tempfile
from urllib.parse import urlsplit

for _name in [name for name in os.environ if name.startswith("MEMORY_CONSOLE_") or name == "DATABASE_URL"]:
    del os.environ[_name]

_data_dir = os.environ["MEMORY_CONSOLE_DATA_DIR"] = tempfile.mkdtemp(prefix="memory-console-test-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)

if _url := os.environ.get("TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = urlsplit(_url)._replace(path=f"/memory_console_test_{os.getpid()}").geturl()

# Playwright keeps an event loop in the main thread, which Django takes for asynchronous code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

from memory_console.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Finds a static file when it is asked for, instead of listing them all for each test client.
WHITENOISE_AUTOREFRESH = True
