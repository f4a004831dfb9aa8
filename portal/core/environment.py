"""The MYPORTAL_ settings, read and checked. docs/settings.md lists them."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, quote, unquote, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

DEFAULT_PORT = 8642
_OWN_FILE = re.compile(
    r"(?:portal|queue)\.sqlite3(?:-wal|-shm)?|secret_key(?:\.\w+)?|backups|index|(?:usual_)?port|migrating\.lock"
)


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
        _keep_private(folder)
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {folder} cannot be made ({error.strerror}). Set MYPORTAL_HOME."
        ) from error
    return folder


def _keep_private(folder: Path) -> None:
    """Closes our files to other users, and the folder too unless it holds other things, as a home directory does."""
    entries = list(folder.iterdir())
    own = [each for each in entries if _OWN_FILE.fullmatch(each.name)]
    for path in (*own, *([folder] if own == entries else [])):
        # It may have gone meanwhile, or belong to another user.
        with suppress(FileNotFoundError, PermissionError):
            if (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & 0o700)


def private_file(path: Path) -> Path:
    """Returns the path, made as a private file if it is missing. SQLite's journal takes its mode from the start."""
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    return path


def url_setting(name: str) -> str:
    return with_escaped_password(setting(name))


def with_escaped_password(url: str) -> str:
    """Returns the URL with its name and password escaped, since people paste a # or / in one as it is."""
    match = re.fullmatch(r"([\w+]+://)([^:/]*):(.*)@([^@]*)", url, re.S)
    return f"{match[1]}{_escaped(match[2])}:{_escaped(match[3])}@{match[4]}" if match else url


def _escaped(part: str) -> str:
    """Returns it escaped once. What cannot be escaped text already, such as `50%ab`, is meant letter for letter."""
    with suppress(UnicodeDecodeError):
        if not re.search(r"[#/?]|%(?![0-9a-fA-F]{2})", part):
            part = unquote(part, errors="strict")
    return quote(part, "")


def _split(name: str, url: str) -> SplitResult:
    """Returns the setting's parts. The error never repeats the value, which may hold a password."""
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise ImproperlyConfigured(f"MYPORTAL_{name} has no valid host and port.") from None
    return parts


def secret_key(folder: Path) -> str:
    if key := setting("SECRET_KEY"):
        return key
    path = folder / "secret_key"
    if not path.exists():
        # A link appears whole or not at all, so two first starts agree on one key.
        handle, draft = tempfile.mkstemp(dir=folder, prefix="secret_key.")
        with os.fdopen(handle, "w") as file:
            file.write(secrets.token_urlsafe(50))
        with suppress(FileExistsError):
            os.link(draft, path)
        Path(draft).unlink()
    return path.read_text()


def public_url() -> SplitResult | None:
    if not setting("URL"):
        return None
    url = _split("URL", setting("URL").rstrip("/"))
    if url.scheme not in ("http", "https") or not url.hostname or url.path:
        raise ImproperlyConfigured("MYPORTAL_URL must look like https://portal.lab.example, with no path.")
    return url


def second_reader() -> tuple[str, str, str]:
    """Returns its address, model and key. No error repeats them, since any may hold the key by mistake."""
    address, key = setting("READER_URL").rstrip("/").removesuffix("/chat/completions"), setting("READER_KEY")
    url = _split("READER_URL", address)
    is_plain = url.hostname and not (url.query or url.fragment or url.username) and re.fullmatch(r"[!-~]*", address)
    if address and not (url.scheme in ("http", "https") and is_plain):
        raise ImproperlyConfigured(
            "MYPORTAL_READER_URL must look like http://127.0.0.1:11434/v1. A key belongs in MYPORTAL_READER_KEY."
        )
    if not re.fullmatch(r"[!-~]*", key):
        raise ImproperlyConfigured("MYPORTAL_READER_KEY has a space or a letter that no key has. Copy it again.")
    return address, setting("READER_MODEL"), key


def database(folder: Path) -> dict[str, Any]:
    if url := url_setting("DATABASE_URL"):
        if not url.startswith(("postgres://", "postgresql://")):
            raise ImproperlyConfigured("MYPORTAL_DATABASE_URL must start with postgresql://.")
        _split("DATABASE_URL", url)
        return dict(dj_database_url.parse(url, conn_max_age=300, conn_health_checks=True))
    # Readers never wait under WAL; IMMEDIATE makes a writer queue where it would otherwise fail.
    options = {"transaction_mode": "IMMEDIATE", "timeout": 120, "init_command": "PRAGMA synchronous=NORMAL"}
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": private_file(folder / "portal.sqlite3"),
        "OPTIONS": options,
        "CONN_MAX_AGE": 300,
    }


def mail_server() -> dict[str, Any]:
    """Django's EMAIL_ settings, from a URL such as smtp+tls://user:password@mail.lab.example:587."""
    url = _split("MAIL_URL", url_setting("MAIL_URL"))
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
