"""Where the server last listened, for commands that print a link to it."""

from django.conf import settings

from portal.core.environment import DEFAULT_PORT, private_file

_FILE = "port"


def remember(host: str, port: int) -> None:
    private_file(settings.DATA_FOLDER / _FILE).write_text(f"[{host}]:{port}" if ":" in host else f"{host}:{port}")


def portal_address() -> str:
    file = settings.DATA_FOLDER / _FILE
    return settings.PORTAL_URL or f"http://{file.read_text() if file.exists() else f'127.0.0.1:{DEFAULT_PORT}'}"
