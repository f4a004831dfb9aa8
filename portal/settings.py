from pathlib import Path

from portal.core import environment

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout keeps them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
_URL = environment.public_url()

DATA_FOLDER = environment.data_folder()
PORTAL_URL = _URL.geturl() if _URL else ""
# Set by `serve` when it could not have its usual port.
TAKEN_PORT: int | None = None
PUBLIC_READING = environment.is_on("PUBLIC")
FETCH_HOSTS = [host.strip().lower() for host in environment.setting("FETCH_HOSTS", "public").split(",")]
SEARXNG_URL = environment.setting("SEARXNG_URL").rstrip("/")
BROWSER = environment.setting("BROWSER")
MODEL_FOLDER = environment.setting("MODEL")
CATALOGUE_URLS = dict(pair.partition("=")[::2] for pair in environment.setting("CATALOGUES").split())
GEOCODER = environment.setting("GEOCODER")
READER_URL, READER_MODEL, READER_KEY = environment.second_reader()

DEBUG = False
SECRET_KEY = environment.secret_key(DATA_FOLDER)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if _URL and _URL.hostname:
    ALLOWED_HOSTS.append(f"[{_URL.hostname}]" if ":" in _URL.hostname else _URL.hostname)
CSRF_TRUSTED_ORIGINS = [PORTAL_URL] if _URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PORTAL_URL.startswith("https:")
SECURE_HSTS_SECONDS = 31_536_000 if SECURE_SSL_REDIRECT else 0
# The portal must not bind its host's subdomains to HTTPS, nor put it on browsers' preload lists.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Cookies are shared by every port of localhost, so ours have names of their own.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "myportal_session", "myportal_csrf"
SESSION_COOKIE_AGE = 90 * 24 * 3600
DATA_UPLOAD_MAX_NUMBER_FILES = 2000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000

DATABASES = {"default": environment.database(DATA_FOLDER)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    # urls.py loads the admin, so that commands start without it.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "attrdict",
    "portal.store",
    "portal.jobs",
    "portal.accounts",
    "portal.meaning",
    "portal.second_reader",
    "portal.collect",
    "portal.teach",
    "portal.alerts",
    "portal.web",
    "portal.commands",
]
MIDDLEWARE = [
    "portal.web.access.refuse_strangers",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "portal.web.access.SignInToRead",
    "portal.web.access.set_zone_and_policy",
]
ROOT_URLCONF = "portal.web.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "portal.web.toolbar.context",
            ],
            "builtins": ["django.templatetags.i18n", "django.templatetags.static", "portal.web.tags"],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

LOGIN_URL, LOGIN_REDIRECT_URL, LOGOUT_REDIRECT_URL = "sign_in", "home", "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ja", "日本語")]
LOCALE_PATHS = [_PACKAGE / "locale"]
TIME_ZONE = "UTC"

globals().update(environment.mail_server())
EMAIL_BACKEND = "portal.alerts.mail.Backend"
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = environment.setting("MAIL_FROM", f"myportal@{_URL.hostname if _URL else 'localhost'}")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "filters": {"no_secrets": {"()": "portal.core.logs.HideSecretPaths"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line", "filters": ["no_secrets"]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}, "huey": {"level": "CRITICAL"}},
}
