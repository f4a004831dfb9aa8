"""Runs the tests on a private PostgreSQL server. Those that start a portal of their own choose its database."""

import os
import subprocess
import sys

from tests.processes import PostgreSQL

if __name__ == "__main__":
    with PostgreSQL() as server:
        environment = os.environ | {"MYPORTAL_TEST_DATABASE_URL": server.new_database()}
        arguments = sys.argv[1:] or ["-m", "not own_portal"]
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", *arguments], env=environment))
