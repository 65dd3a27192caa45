"""Settings come from the environment; docs/deployment.md lists them."""

import os
import secrets
import tempfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.utils.functional import SimpleLazyObject


def stored_secret(path: Path) -> str:
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Written whole and then linked, so that processes starting together all read the same key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()


env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

DATA_DIR = Path(env.str("HATAN_DATA_DIR", "") or "hatan-data").expanduser().resolve()
MEDIA_ROOT = DATA_DIR / "files"

# Made when first needed, so that a command which finds no site leaves no folder.
SECRET_KEY = env.str("HATAN_SECRET_KEY", "") or SimpleLazyObject(lambda: stored_secret(DATA_DIR / "secret-key"))
DEBUG = env.bool("HATAN_DEBUG", False)
PRODUCTION = bool(env.str("DATABASE_URL", ""))
REDIS_URL = env.str("REDIS_URL", "")

if PRODUCTION:
    DATABASES = {"default": env.db_url("DATABASE_URL")}
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
else:
    DATABASES = {
        "default": {
            "ENGINE": "core.sqlite",
            "NAME": DATA_DIR / "hatan.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": "PRAGMA synchronous=FULL; PRAGMA journal_size_limit=67108864",
            },
            "TEST": {"NAME": DATA_DIR / "test.sqlite3"},
        }
    }
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Addresses

PUBLIC_URL = env.str("HATAN_URL", "").rstrip("/")
SITE_URL = PUBLIC_URL or "http://127.0.0.1:8000"
FORCE_SCRIPT_NAME = urlsplit(SITE_URL).path or None  # such as /hatan, behind a proxy that others share
LOOPBACK = ("127.0.0.1", "localhost", "::1")
HTTPS = PUBLIC_URL.startswith("https://") if PUBLIC_URL else PRODUCTION
PROXIES = env.int("HATAN_PROXIES", 1 if HTTPS else 0)
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname or "", "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL.removesuffix(FORCE_SCRIPT_NAME or "")]
CSRF_FAILURE_VIEW = "access.middleware.expired_form"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = FORCE_SCRIPT_NAME or "/"
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
SECURE_REDIRECT_EXEMPT = [r"(^|/)healthz$"]
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if PROXIES else None
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS and not FORCE_SCRIPT_NAME

# Django

INSTALLED_APPS = [
    "access",
    "jobs",
    "crowd",
    "corpus",
    "taxonomy",
    "annotation",
    "agreement",
    "chat",
    "collection",
    "exchange",
    "model_annotators",
    "detection",
    "findings",
    "notes",
    "studio",
    "ops",
    "unfold",
    # hatan.urls discovers the admin modules, so that commands start without them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "core.middleware.under_a_path",
    "django.middleware.security.SecurityMiddleware",
    "core.middleware.refuse_nul",
    "exchange.middleware.refuse_large_uploads",
    "ops.transfers.slow_transfers",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.common.CommonMiddleware",
    "crowd.http.straight_to_worker_views",
    "access.middleware.keep_replies",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "access.middleware.FormGuard",
    "core.middleware.OutageMiddleware",
]
ROOT_URLCONF = "hatan.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["django.templatetags.static", "django.contrib.humanize.templatetags.humanize"],
        },
    }
]
STATIC_URL = f"{FORCE_SCRIPT_NAME or ''}/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step
WHITENOISE_AUTOREFRESH = DEBUG

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ja", "日本語")]
TIME_ZONE = env.str("HATAN_TIME_ZONE", "UTC")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": env.str("HATAN_LOG_LEVEL", "WARNING")},
    "loggers": {"django": {"handlers": [], "level": "NOTSET"}},
}

# Signing in, and the REST API


LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]

# Failures count by name and address together, so nobody can lock a researcher out from somewhere else.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "access.addresses.client_address"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_ENABLE_RETRY_AFTER_HEADER = True
AXES_LOCKOUT_TEMPLATE = "access/locked.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["access.policy.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["access.policy.ReadersMayRead"],
    "DEFAULT_PARSER_CLASSES": ["access.policy.JsonBody"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "access.policy.AlwaysJson",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_PAGINATION_CLASS": "access.policy.CursorPages",
    "DEFAULT_SCHEMA_CLASS": "access.openapi.Schema",
    "EXCEPTION_HANDLER": "access.policy.error_reply",
    "URL_FORMAT_OVERRIDE": None,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
_IN_THE_ORDER_OF_A_STUDY = [
    "Start", "Imports and exports", "Corpora", "Taxonomies", "Rounds", "Judgements", "Reports", "Findings", "Notes",
    "Models", "Crowd", "Quality", "Collections", "Detectors", "Jobs",
]  # fmt: skip
SPECTACULAR_SETTINGS = {
    "TITLE": "Hatan",
    "VERSION": "1",
    "DESCRIPTION": "Corpora, taxonomies and rounds are addressed by name. Send `Authorization: Bearer TOKEN`.",
    "TAGS": [{"name": name} for name in _IN_THE_ORDER_OF_A_STUDY],
    "SERVERS": [{"url": FORCE_SCRIPT_NAME}] if FORCE_SCRIPT_NAME else [],
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    # With no hook, choices stay inside their fields, so those of different apps need no common names.
    "POSTPROCESSING_HOOKS": [],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}

# The admin's look and navigation


TEAL = {
    "50": "#eff9f8", "100": "#d7f0ee", "200": "#b2e1de", "300": "#80cbc8", "400": "#4aaeac", "500": "#2c9191",
    "600": "#1f7879", "700": "#1b6567", "800": "#1a5052", "900": "#194244", "950": "#0d2a2c",
}  # fmt: skip

UNFOLD = {
    "SITE_TITLE": "Hatan",
    "SITE_HEADER": "Hatan",
    "SITE_SYMBOL": "forum",
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": f"{STATIC_URL}access/icon.svg"}],
    "SITE_URL": None,
    "STYLES": [f"{STATIC_URL}admin/hatan.css", f"{STATIC_URL}corpus/turn.css"],
    "COLORS": {"primary": TEAL},
    "DASHBOARD_CALLBACK": "studio.views.dashboard.dashboard",
    "SIDEBAR": {"navigation": "studio.views.dashboard.sidebar"},
}
