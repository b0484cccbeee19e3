"""Settings come from the environment; docs/configuration.md lists them."""

import os
from pathlib import Path

import environ

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

env = environ.Env()

BASE_DIR = Path(__file__).resolve().parent.parent

EMBEDDING_MODEL = env.str("MEMORY_CONSOLE_EMBEDDING_MODEL", "Xenova/all-MiniLM-L6-v2")

INSTALLED_APPS = ["apps.core"]
USE_TZ = True
TIME_ZONE = "UTC"
