"""The MYPORTAL_ settings, read and checked. docs/settings.md lists them."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

DEFAULT_PORT = 8642


def setting(name: str, default: str = "") -> str:
    return os.environ.get(f"MYPORTAL_{name}", "").strip() or default


def is_on(name: str) -> bool:
    word = setting(name, "no").lower()
    if word not in ("1", "yes", "true", "on", "0", "no", "false", "off"):
        raise ImproperlyConfigured(f"MYPORTAL_{name} must be yes or no, not {word!r}.")
    return word in ("1", "yes", "true", "on")


def data_folder() -> Path:
    folder = Path(setting("HOME") or user_data_path("my-portal-viewer", appauthor=False)).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {folder} cannot be made ({error.strerror}). Set MYPORTAL_HOME."
        ) from error
    return folder


def secret_key(folder: Path) -> str:
    if key := setting("SECRET_KEY"):
        return key
    path = folder / "secret_key"
    if not path.exists():
        # A link appears whole or not at all, so two first starts agree on one key.
        handle, draft = tempfile.mkstemp(dir=folder)
        with os.fdopen(handle, "w") as file:
            file.write(secrets.token_urlsafe(50))
        with suppress(FileExistsError):
            os.link(draft, path)
        Path(draft).unlink()
    return path.read_text()


def public_url() -> SplitResult | None:
    if not setting("URL"):
        return None
    url = urlsplit(setting("URL").rstrip("/"))
    if url.scheme not in ("http", "https") or not url.hostname or url.path:
        raise ImproperlyConfigured("MYPORTAL_URL must look like https://portal.lab.example, with no path.")
    return url


def database(folder: Path) -> dict[str, Any]:
    if url := setting("DATABASE_URL"):
        if not url.startswith(("postgres://", "postgresql://")):
            raise ImproperlyConfigured("MYPORTAL_DATABASE_URL must start with postgresql://.")
        return dict(dj_database_url.parse(url, conn_max_age=300, conn_health_checks=True))
    # Readers never wait under WAL; IMMEDIATE makes a writer queue where it would otherwise fail.
    options = {"transaction_mode": "IMMEDIATE", "timeout": 120, "init_command": "PRAGMA synchronous=NORMAL"}
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": folder / "portal.sqlite3",
        "OPTIONS": options,
        "CONN_MAX_AGE": 300,
    }


def mail_server() -> dict[str, Any]:
    """Django's EMAIL_ settings, from a URL such as smtp+tls://user:password@mail.lab.example:587."""
    url = urlsplit(setting("MAIL_URL"))
    ports = {"smtp": 25, "smtp+tls": 587, "smtps": 465}
    if url.geturl() and (url.scheme not in ports or not url.hostname):
        raise ImproperlyConfigured("MYPORTAL_MAIL_URL must start with smtp://, smtp+tls:// or smtps://.")
    return {
        "EMAIL_HOST": url.hostname or "",
        "EMAIL_PORT": url.port or ports.get(url.scheme, 25),
        "EMAIL_HOST_USER": unquote(url.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(url.password or ""),
        "EMAIL_USE_TLS": url.scheme == "smtp+tls",
        "EMAIL_USE_SSL": url.scheme == "smtps",
    }
