"""Real programs that the portal talks to, each on a loopback port."""

import json
import shutil
import socket
import sqlite3
import ssl
import subprocess
from contextlib import closing, contextmanager

import trustme

from tests.conftest import need
from tests.processes import free_port, wait_for


class Authority:
    """A certificate authority of our own, and its certificate for 127.0.0.1."""

    def __init__(self, folder):
        authority = trustme.CA()
        self.file, self.server_file = folder / "authority.pem", folder / "server.pem"
        authority.cert_pem.write_to_path(self.file)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self.server_file)
        self.server = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.server.load_cert_chain(self.server_file)
        self.client = ssl.create_default_context(cafile=self.file)


def program(name):
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    need(path, name)
    return path


@contextmanager
def _running(port, *command):
    def is_listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command) as process:
        try:
            wait_for(is_listening)
            yield port
        finally:
            process.terminate()


def tinyproxy(folder):
    """It wants the name `lab` and the password `pass.word`, and writes proxy.log."""
    port, file = free_port(), folder / "tinyproxy.conf"
    file.write_text(
        f'Port {port}\nListen 127.0.0.1\nBasicAuth lab pass.word\nLogFile "{folder}/proxy.log"\nLogLevel Connect\n'
    )
    return _running(port, program("tinyproxy"), "-d", "-c", file)


def nginx(folder, port, authority, location):
    """`location` is the block that leads to the portal."""
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (file := folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid {folder}/nginx.pid; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port} ssl;
                ssl_certificate {authority.server_file}; ssl_certificate_key {authority.server_file};
                {location}
            }}
        }}""")
    return _running(port, program("nginx"), "-e", "stderr", "-c", file)


def searx(folder, results):
    """Its one engine is offline, and answers from `results`, the addresses for each query, three to a page."""
    port, file, database = free_port(), folder / "settings.yml", folder / "results.db"
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("create table results (query, url)")
        db.executemany("insert into results values (?, ?)", [(q, url) for q, urls in results.items() for url in urls])
    select = "select url, url as title, '' as content from results where instr(:query, query) = 1 order by rowid"
    engine = {"name": "own", "shortcut": "own", "engine": "sqlite", "categories": "general", "limit": 3}
    settings = {
        "general": {"debug": False, "instance_name": "test"},
        "search": {"safe_search": 0, "autocomplete": "", "default_lang": ""},
        "server": {"port": port, "bind_address": "127.0.0.1", "base_url": False, "secret_key": "test"}
        | {"http_protocol_version": "1.0"},
        "ui": {f"{kind}_path": f"/usr/share/python3-searx/{kind}" for kind in ("static", "templates")}
        | {"default_theme": "oscar", "default_locale": ""},
        "outgoing": {"request_timeout": 20},
        "locales": {"en": "English", "ja": "Japanese"},
        "doi_resolvers": {"none": "http://127.0.0.1/"},
        "default_doi_resolver": "none",
        "engines": [engine | {"database": str(database), "query_str": select}],
    }
    # Without `use_default_settings`, it has no engine but ours.
    file.write_text(json.dumps(settings))
    return _running(port, "env", f"SEARX_SETTINGS_PATH={file}", program("searx-run"))
