"""Where the server listens, and where it last did, for commands that print a link to it."""

import socket

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from portal.accounts.models import Plan, SavedView
from portal.core.environment import DEFAULT_PORT, private_file

_FILE, _USUAL_FILE = "port", "usual_port"


def listen(host: str, port: int | None) -> socket.socket:
    """Returns a listening socket. With no port given, it keeps to the first start's, since calendars subscribe."""
    if port is not None or settings.PORTAL_URL:
        return _bind(host, DEFAULT_PORT if port is None else port)
    file = settings.DATA_FOLDER / _USUAL_FILE
    kept = file.read_text().strip() if file.exists() else ""
    usual = int(kept) if kept.isdecimal() else DEFAULT_PORT
    try:
        listener = _bind(host, usual)
    except ImproperlyConfigured:
        listener = _bind(host, 0)
        if kept or SavedView.objects.exists() or Plan.objects.exists():
            settings.TAKEN_PORT = usual
            return listener
    private_file(file).write_text(str(listener.getsockname()[1]))
    return listener


def _bind(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise ImproperlyConfigured(
            f"Cannot listen on {host}, port {port}: {error}. Choose another with --port."
        ) from None


def remember(host: str, port: int) -> None:
    private_file(settings.DATA_FOLDER / _FILE).write_text(f"[{host}]:{port}" if ":" in host else f"{host}:{port}")


def portal_address() -> str:
    file = settings.DATA_FOLDER / _FILE
    return settings.PORTAL_URL or f"http://{file.read_text() if file.exists() else f'127.0.0.1:{DEFAULT_PORT}'}"
