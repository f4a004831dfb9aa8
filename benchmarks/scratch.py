"""Django over a data folder that is thrown away."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django


@contextmanager
def set_up(model: str = "none") -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            MYPORTAL_HOME=home,
            MYPORTAL_DATABASE_URL="",
            MYPORTAL_FETCH_HOSTS="127.0.0.1",
            MYPORTAL_MODEL=model,
            DJANGO_SETTINGS_MODULE="portal.settings",
        )
        django.setup()
        from portal.commands.upgrading import prepare_database

        prepare_database()
        yield Path(home)
