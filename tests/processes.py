"""The product as users run it: real processes over a scratch data folder."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

MANAGE = str(Path(__file__).parent.parent / "manage.py")


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Portal:
    def __init__(self, home, **settings):
        self.home, self.processes, self.script = Path(home), [], MANAGE
        own = {"HOME": str(home), "FETCH_HOSTS": "127.0.0.1", "DATABASE_URL": "", "BROWSER": "none", "MODEL": "none"}
        self.environment = os.environ | {f"MYPORTAL_{name}": value for name, value in (own | settings).items()}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def set_clock(self, *parts):
        """For the processes that start from now on. It then runs on."""
        self.script = str(Path(__file__).with_name("manage_at.py"))
        self.environment["CLOCK_SHIFT"] = str((datetime(*parts, tzinfo=UTC) - datetime.now(UTC)).total_seconds())

    def run(self, *arguments, status=0, **options):
        done = subprocess.run(
            [sys.executable, self.script, *map(str, arguments)],
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=300,
            **options,
        )
        assert done.returncode == status, done.stderr
        return done

    def lines(self, *arguments):
        return [json.loads(line) for line in self.run(*arguments).stdout.splitlines()]

    def python(self, code):
        """What the code prints, as JSON."""
        return json.loads(self.run("shell", "-v0", "-c", f"import json\n{code}").stdout or "null")

    def start(self, *arguments, under=(), **options):
        self.log = Path(tempfile.mkstemp(dir=self.home.parent, suffix=".log")[1])
        with self.log.open("w") as log:
            process = subprocess.Popen(
                [*under, sys.executable, self.script, *map(str, arguments)],
                env=self.environment,
                stdout=log,
                stderr=log,
                **options,
            )
        self.processes.append(process)
        return process

    def serve(self, *arguments):
        process = self.start("serve", "--no-browser", "--port", 0, *arguments)
        self.link = wait_for(
            lambda: re.search(r"http\S+/welcome/\S+", self.log.read_text()) or process.poll() is not None
        )[0]
        self.url = self.link.partition("/welcome/")[0]
        return process


class PostgreSQL:
    """A private server on a loopback port."""

    def __init__(self, address="127.0.0.1"):
        self.address = address
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="myportal-postgresql-")), free_port()
        # The server refuses to run as root.
        self._user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        self._databases = 0

    @staticmethod
    def programs():
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        return found and Path(found).resolve().parent

    def __enter__(self):
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "-D", "data", "-U", "portal", "-A", "trust", "-E", "UTF8", "--no-sync")
        with (self.folder / "data" / "pg_hba.conf").open("a") as rules:
            rules.write("host all all samenet trust\n")
        self.control("start")
        return self

    def __exit__(self, *_):
        self.control("stop")
        shutil.rmtree(self.folder)

    def control(self, action):
        options = f"-p {self.port} -h {self.address} -k {self.folder} -F"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-w", "-m", "fast", "-o", options, action)

    def new_database(self):
        self._databases += 1
        self._run("createdb", "-h", self.address, "-p", str(self.port), "-U", "portal", f"portal{self._databases}")
        return f"postgresql://portal@{self.address}:{self.port}/portal{self._databases}"

    def _run(self, program, *arguments):
        subprocess.run(
            [self.programs() / program, *arguments],
            cwd=self.folder,
            user=self._user,
            check=True,
            stdout=subprocess.DEVNULL,
        )
