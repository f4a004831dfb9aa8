import logging
import re

_SECRET_PATH = re.compile(r"(/feeds/|/welcome/)[\w-]+")


class HideSecretPaths(logging.Filter):
    """Feed addresses and sign-in links are passwords."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = _SECRET_PATH.sub(r"\1…", record.getMessage()), None
        return True
