"""The product's command with one guide to links taken away, for scoring what that guide adds.

MYPORTAL="uv run python -m benchmarks.following anchors|cues" python3 SCORE.PY sites
"""

import os
import sys
from unittest.mock import patch

import django

from portal import cli

STAND_INS = {"anchors": ("following.expectations_of", None), "cues": ("link_choice._cued", 0)}

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    django.setup()
    name, answer = STAND_INS[sys.argv[1]]
    with patch(f"portal.collect.{name}", return_value=answer):
        sys.exit(cli.main(sys.argv[2:]))
