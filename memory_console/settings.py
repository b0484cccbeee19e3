"""Settings come from the environment; docs/configuration.md lists them."""

import gc
import os
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs
from django.utils.csp import CSP

import apps
from memory_console.errors import StartupError
from memory_console.files import stored_secret
from memory_console.postgres import embedded, programs

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# Our matrices are small and requests already run side by side: more threads would only spin.
for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ.setdefault(_variable, "1")
# A request makes a few thousand objects, nearly all freed without the collector.
gc.set_threshold(20_000)

env = environ.Env()

# The checkout, or the installed package: either holds apps, templates, static and locale.
BASE_DIR = Path(apps.__file__).resolve().parent.parent
DATA_DIR = Path(os.environ.get("MEMORY_CONSOLE_DATA_DIR") or platformdirs.user_data_dir("memory-console"))
DATA_DIR = DATA_DIR.expanduser().resolve()

DEBUG = env.bool("MEMORY_CONSOLE_DEBUG", False)
SECRET_KEY = os.environ.get("MEMORY_CONSOLE_SECRET_KEY") or stored_secret(DATA_DIR / "secret-key")
SECRET_KEY_FALLBACKS = os.environ.get("MEMORY_CONSOLE_SECRET_KEY_FALLBACKS", "").split()

EMBEDDING_MODEL = env.str("MEMORY_CONSOLE_EMBEDDING_MODEL", "Xenova/all-MiniLM-L6-v2")
EMBEDDING_URL = env.str("MEMORY_CONSOLE_EMBEDDING_URL", "")
EMBEDDING_API_KEY = env.str("MEMORY_CONSOLE_EMBEDDING_API_KEY", "")
EMBEDDING_TIMEOUT = env.float("MEMORY_CONSOLE_EMBEDDING_TIMEOUT", 10)
LLM_URL = env.str("MEMORY_CONSOLE_LLM_URL", "")
LLM_MODEL = env.str("MEMORY_CONSOLE_LLM_MODEL", "")
LLM_API_KEY = env.str("MEMORY_CONSOLE_LLM_API_KEY", "")
LLM_TIMEOUT = env.float("MEMORY_CONSOLE_LLM_TIMEOUT", 30)

SEARCH_CACHE_BYTES = env.int("MEMORY_CONSOLE_SEARCH_CACHE_MB", 48) * 1024 * 1024
DOCUMENT_CACHE_BYTES = env.int("MEMORY_CONSOLE_DOCUMENT_CACHE_MB", 256) * 1024 * 1024
REQUEST_LOG_DAYS = env.int("MEMORY_CONSOLE_REQUEST_LOG_DAYS", 90)
if REQUEST_LOG_DAYS < 1:
    raise StartupError("MEMORY_CONSOLE_REQUEST_LOG_DAYS must be at least 1.")
AUDIT_DAYS = env.int("MEMORY_CONSOLE_AUDIT_DAYS", 2557)
if AUDIT_DAYS < 1:
    raise StartupError("MEMORY_CONSOLE_AUDIT_DAYS must be at least 1.")
AUDIT_DIR = Path(os.environ.get("MEMORY_CONSOLE_AUDIT_DIR") or DATA_DIR / "audit").expanduser().resolve()
try:
    WEBHOOK_NETWORKS = [
        ip_network(each.strip()) for each in env.list("MEMORY_CONSOLE_WEBHOOK_NETWORKS", default=[])
    ]
except ValueError as error:
    raise StartupError(
        f"MEMORY_CONSOLE_WEBHOOK_NETWORKS must look like 10.0.0.0/8,127.0.0.1: {error}."
    ) from None

API_KEY_RATE = env.int("MEMORY_CONSOLE_API_KEY_RATE", 60_000)
SUBJECT_TOKEN_RATE = env.int("MEMORY_CONSOLE_SUBJECT_TOKEN_RATE", 30_000)
WEB_THREADS = env.int("MEMORY_CONSOLE_THREADS", 8)

# Address

# Empty unless the operator names one; links are then built from the request.
PUBLIC_URL = env.str("MEMORY_CONSOLE_URL", "").rstrip("/")
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_public.scheme not in {"http", "https"} or not _public.hostname or _public.path):
    raise StartupError(
        "MEMORY_CONSOLE_URL must be an address without a path, such as https://memory.example.com."
    )

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("MEMORY_CONSOLE_ALLOWED_HOSTS", default=[])]
if _public.hostname:
    ALLOWED_HOSTS.append(f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Database

EMBEDDED_DATABASE = not os.environ.get("DATABASE_URL")
POSTGRES_BIN = Path(os.environ.get("MEMORY_CONSOLE_POSTGRES_BIN") or programs.BIN)
SCRUB_HOURS = env.int("MEMORY_CONSOLE_SCRUB_HOURS", 24 if EMBEDDED_DATABASE else 0)
_database: dict[str, Any]
if EMBEDDED_DATABASE:
    _server = embedded.EmbeddedServer(DATA_DIR)
    _database = {
        "HOST": str(_server.host),
        "PORT": embedded.PORT,
        "NAME": embedded.DATABASE,
        "USER": embedded.USER,
        "PASSWORD": _server.password,
    }
else:
    try:
        _database = env.db_url_config(os.environ["DATABASE_URL"])
    except ValueError:
        _database = {}
    if "postgresql" not in _database.get("ENGINE", "") or not _database.get("NAME"):
        raise StartupError("DATABASE_URL must look like postgres://user:password@host:5432/database.")

DATABASES = {
    "default": {
        **_database,
        "ENGINE": "memory_console.postgres",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "fallback_application_name": "memory-console",
            "connect_timeout": 3,
            # A server that vanishes without closing its connections is noticed in about 15 seconds.
            "keepalives_idle": 5,
            "keepalives_interval": 2,
            "tcp_user_timeout": 15_000,
            **_database.get("OPTIONS", {}),
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "django_cache",
        # Sign-in throttling counts here, and a full cache forgets entries.
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
    "process": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
}

Q_CLUSTER = {
    "name": "memory-console",
    "orm": "default",
    "broker_class": "memory_console.serving.broker.Broker",
    "workers": 2,
    "queue_limit": 1,
    "poll": 1,
    "timeout": 600,
    "retry": 660,
    "max_attempts": 3,
    "ack_failures": True,
    "catch_up": False,
    "save_limit": -1,
    "log_level": "WARNING",
    # The cluster writes its statistics twice a second, and nothing reads them.
    "cache": "process",
}

# Sign-in

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
_validation = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_validation}.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": f"{_validation}.NumericPasswordValidator"},
    {"NAME": f"{_validation}.UserAttributeSimilarityValidator", "OPTIONS": {"user_attributes": ["email"]}},
    {"NAME": "apps.accounts.sign_in.passwords.GuessablePasswordValidator"},
]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "start"
SESSION_COOKIE_AGE = 12 * 3600
IDLE_SECONDS = 60 * env.int("MEMORY_CONSOLE_IDLE_MINUTES", 60)
if IDLE_SECONDS < 5 * 60:
    raise StartupError("MEMORY_CONSOLE_IDLE_MINUTES must be at least 5.")

ALLAUTH_TRUSTED_PROXY_COUNT = env.int("MEMORY_CONSOLE_PROXY_COUNT", 1 if _public.scheme == "https" else 0)
ACCOUNT_ADAPTER = "apps.accounts.sign_in.adapters.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_REAUTHENTICATION_METHODS = {"password", "mfa"}
ACCOUNT_SESSION_REMEMBER = True
USERSESSIONS_ADAPTER = "apps.accounts.sign_in.adapters.SessionsAdapter"
MFA_ADAPTER = "apps.accounts.sign_in.second_factors.MfaAdapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_TOTP_ISSUER = "Memory Console"

OIDC_ISSUER = env.str("MEMORY_CONSOLE_OIDC_ISSUER", "").rstrip("/")
SOCIALACCOUNT_ADAPTER = "apps.accounts.sign_in.provider.ProviderAdapter"
SOCIALACCOUNT_PROVIDERS: dict[str, dict[str, object]] = {
    "openid_connect": {"provider_class": "apps.accounts.sign_in.provider.NoncedProvider"}
}
_provider_origins: list[str] = []
if OIDC_ISSUER:
    _issuer = urlsplit(OIDC_ISSUER)
    if _issuer.scheme != "https" and not OIDC_ISSUER.startswith(("http://localhost:", "http://127.0.0.1:")):
        raise StartupError("MEMORY_CONSOLE_OIDC_ISSUER must be an https address.")
    _provider = {
        "provider_id": "sso",
        "name": env.str("MEMORY_CONSOLE_OIDC_NAME", "single sign-on"),
        "client_id": os.environ.get("MEMORY_CONSOLE_OIDC_CLIENT_ID"),
        "secret": os.environ.get("MEMORY_CONSOLE_OIDC_CLIENT_SECRET"),
        "settings": {"server_url": OIDC_ISSUER, "oauth_pkce_enabled": True},
    }
    if not _provider["client_id"] or not _provider["secret"]:
        raise StartupError("Set MEMORY_CONSOLE_OIDC_CLIENT_ID and MEMORY_CONSOLE_OIDC_CLIENT_SECRET as well.")
    SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"] = [_provider]
    # Browsers apply form-action to every redirect that follows a form.
    _provider_origins = [f"{_issuer.scheme}://{_issuer.netloc}"]
    _provider_origins += env.list("MEMORY_CONSOLE_OIDC_ORIGINS", default=[])

EMAIL_URL = os.environ.get("MEMORY_CONSOLE_EMAIL_URL", "")
if EMAIL_URL and not EMAIL_URL.startswith(("smtp://", "smtp+tls://", "smtp+ssl://")):
    raise StartupError("MEMORY_CONSOLE_EMAIL_URL must start with smtp://, smtp+tls:// or smtp+ssl://.")
_mail = env.email_url_config(EMAIL_URL or "smtp://localhost")
MAILERS = {
    "default": {
        "BACKEND": _mail["EMAIL_BACKEND"],
        "OPTIONS": {
            "host": _mail["EMAIL_HOST"],
            "port": _mail["EMAIL_PORT"],
            "username": _mail["EMAIL_HOST_USER"],
            "password": _mail["EMAIL_HOST_PASSWORD"],
            "use_tls": _mail.get("EMAIL_USE_TLS"),
            "use_ssl": _mail.get("EMAIL_USE_SSL"),
            "timeout": 10,
        },
    }
}
DEFAULT_FROM_EMAIL = env.str("MEMORY_CONSOLE_EMAIL_FROM", f"memory-console@{_public.hostname or 'localhost'}")

# Application

INSTALLED_APPS = [
    "memory_console",
    "apps.core",
    "apps.audit",
    "apps.accounts",
    "apps.policy",
    "apps.records",
    "apps.review",
    "apps.documents",
    "apps.gate",
    "apps.recall",
    "apps.conversations",
    "apps.importing",
    "apps.retention",
    "apps.monitoring",
    "apps.api",
    "apps.panel",
    "apps.console",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "allauth.usersessions",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "django_q",
    "ninja",
]

MIDDLEWARE = [
    "memory_console.middleware.ApiShortcut",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "apps.panel.sessions.panel_session",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "apps.accounts.sign_in.sessions.expire_when_idle",
    "memory_console.middleware.small_bodies_for_strangers",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "apps.core.middleware.no_store",
    "apps.core.middleware.reader_timezone",
    "apps.core.middleware.htmx_messages",
]

DATA_UPLOAD_MAX_MEMORY_SIZE = FILE_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024
# An upload may hold text that the gate refuses, so none is written to a temporary file.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]

ROOT_URLCONF = "memory_console.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "apps.core.forms.FormRenderer"

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
WHITENOISE_USE_FINDERS = True

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF, *_provider_origins],
    "frame-ancestors": [CSP.NONE],
}

# Cookies ignore the port, so Django's default names would clash with other projects on localhost.
# The prefix keeps a neighbouring subdomain from setting them.
COOKIE_PREFIX = "__Host-memory_console" if _public.scheme == "https" else "memory_console"
SESSION_COOKIE_NAME = f"{COOKIE_PREFIX}_session"
CSRF_COOKIE_NAME = f"{COOKIE_PREFIX}_csrf"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

LANGUAGE_CODE = "en"
LOCALE_PATHS = [BASE_DIR / "locale"]
USE_TZ = True
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"text_free": {"()": "memory_console.logs.TextFreeFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "text_free"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "_granian": {"handlers": [], "level": "ERROR", "propagate": True},
        "apps": {"level": "INFO"},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "django.server": {"handlers": [], "level": "ERROR", "propagate": True},
        "django-q": {"handlers": ["stderr"], "propagate": False},
    },
}
