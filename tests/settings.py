"""The product's settings, with a scratch data folder and no way out of this machine."""

import atexit
import os
import shutil
import tempfile

for _name in [name for name in os.environ if name.startswith("MYPORTAL_") and not name.startswith("MYPORTAL_TEST_")]:
    del os.environ[_name]
for _name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[_name]
# The tests start hundreds of processes, which must not each compile the portal.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["MYPORTAL_HOME"] = tempfile.mkdtemp(prefix="myportal-tests-")
os.environ["MYPORTAL_FETCH_HOSTS"] = "127.0.0.1"
os.environ["MYPORTAL_BROWSER"] = "none"
os.environ["MYPORTAL_MODEL"] = "none"
os.environ["MYPORTAL_DATABASE_URL"] = os.environ.get("MYPORTAL_TEST_DATABASE_URL", "")
atexit.register(shutil.rmtree, os.environ["MYPORTAL_HOME"], ignore_errors=True)

from portal.settings import *  # noqa: E402, F403
from portal.settings import DATA_FOLDER, DATABASES  # noqa: E402

if not os.environ["MYPORTAL_DATABASE_URL"]:
    # Tasks run in threads, which need a file to share.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_FOLDER / "tests.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
