"""manage.py, with the portal's clock moved by the seconds in CLOCK_SHIFT."""

import os
import runpy
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.utils import timezone

SHIFT = timedelta(seconds=float(os.environ["CLOCK_SHIFT"]))
timezone.now = lambda: datetime.now(UTC) + SHIFT

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parent.parent)
    runpy.run_module("manage", run_name="__main__")
