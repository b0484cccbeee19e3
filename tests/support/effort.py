"""THOROUGH=20 in the environment makes the generated tests try twenty times as many cases."""

import os

THOROUGH = int(os.environ.get("THOROUGH", "1"))
