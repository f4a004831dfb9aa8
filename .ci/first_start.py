"""Starts an installed `myportal`, and checks that its templates, files, translations and data came with it."""

import re
import subprocess
import sys
from urllib.request import Request, urlopen

EXPECTED = {
    "/": "締切",
    "/pages/1/": 'id="frame"',
    "/?near=Osaka&km=500": "TIDAL",
    "/static/portal.js": "myportal_zone",
    "/static/admin/css/base.css": "body",
    "/sign-in/": "ログイン",
}

with subprocess.Popen([sys.argv[1], "serve", "--no-browser", "--port=0"], stderr=subprocess.PIPE, text=True) as server:
    try:
        assert server.stderr
        address = next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+", line)))
        for path, words in EXPECTED.items():
            with urlopen(Request(address + path, headers={"Accept-Language": "ja"})) as response:
                assert words in response.read().decode(), f"{path} lacks {words!r}"
    finally:
        server.terminate()
print("The installed portal serves its sample.")
