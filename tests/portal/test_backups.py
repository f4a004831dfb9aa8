import json
import sqlite3
import zipfile
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.request import HTTPCookieProcessor, build_opener, urlopen

import pytest

from tests.processes import Portal
from tests.support import call_page

CORRECT = """from portal.teach.corrections import Kind, correct, read_words
record = Record.objects.first()
correct(record, record.theme.attributes.get(key='venue'), read_words(Kind.PLACE, '京都市', None), author=None)"""


@pytest.fixture
def filled(portal, site):
    portal.run("collect", site.serve("/a/", call_page()))
    portal.python(CORRECT)
    return portal


def test_backup_and_restore_while_serving(filled, site, tmp_path):
    def count():
        return json.load(urlopen(f"{filled.url}/?format=json&state=all"))["count"]

    filled.serve()
    before = filled.lines("extract")
    filled.run("backup", tmp_path / "b.zip")
    filled.run("collect", site.serve("/b/", call_page("Later 2027")))
    assert count() == 2
    assert "is kept in" in filled.run("restore", tmp_path / "b.zip").stderr
    assert (count(), filled.lines("extract")) == (1, before)
    filled.run("restore", next((filled.home / "backups").iterdir()))
    assert count() == 2


def test_a_damaged_backup_changes_nothing_and_a_backup_overwrites_nothing(filled, tmp_path):
    filled.run("backup", tmp_path / "b.zip")
    assert "exists" in filled.run("backup", tmp_path / "b.zip", status=1).stderr
    with zipfile.ZipFile(tmp_path / "b.zip") as whole, zipfile.ZipFile(tmp_path / "part.zip", "w") as part:
        for name in whole.namelist()[:-1]:
            part.writestr(name, whole.read(name))
    assert "nothing was changed" in filled.run("restore", tmp_path / "part.zip", status=1).stderr
    assert len(filled.lines("extract")) == 1


def test_a_portal_moves_from_sqlite_to_postgresql(filled, postgresql, site, tmp_path):
    filled.python("Host.objects.create(origin='h' * 320); Record.objects.update(in_charge='n' * 320, notes='a\\0b')")
    filled.run("backup", tmp_path / "b.zip")
    moved = Portal(tmp_path / "other", DATABASE_URL=postgresql.new_database())
    moved.run("restore", tmp_path / "b.zip")
    assert moved.lines("extract") == filled.lines("extract")
    moved.run("collect", site.serve("/b/", call_page("Later 2027")))
    assert len(moved.lines("extract")) == 2


def test_an_upgrade_backs_up_first_and_that_backup_restores(filled):
    before = filled.lines("extract")
    filled.run("migrate", "teach", "zero")
    assert "Upgrading" in filled.run("extract").stderr
    filled.run("restore", next((filled.home / "backups").iterdir()))
    assert filled.lines("extract") == before


def test_data_from_a_newer_release_is_refused(portal):
    with sqlite3.connect(portal.home / "portal.sqlite3") as database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('pages', '9999_future', '2099-01-01')"
        )
    assert "newer release" in portal.run("extract", status=1).stderr


def test_the_models_have_no_change_without_a_migration(portal):
    assert "No changes" in portal.run("makemigrations", "--check", "--dry-run").stdout


def test_a_damaged_backup_of_an_older_release_leaves_a_running_portal_as_it_was(filled, tmp_path):
    filled.serve()
    with (
        zipfile.ZipFile(Path(__file__).parents[1] / "formats/0.1/backup.zip") as whole,
        zipfile.ZipFile(tmp_path / "part.zip", "w") as part,
    ):
        for name in set(whole.namelist()) - {"pages_page.jsonl"}:
            part.writestr(name, whole.read(name))
    assert "nothing was changed" in filled.run("restore", tmp_path / "part.zip", status=1).stderr
    assert json.load(urlopen(f"{filled.url}/?format=json&state=all"))["count"] == 1


def test_a_backup_holds_no_way_in_and_only_its_owner_reads_the_data(filled, tmp_path):
    filled.home.chmod(0o755)
    (filled.home / "portal.sqlite3").chmod(0o644)
    filled.serve()
    build_opener(HTTPCookieProcessor()).open(filled.link)
    filled.run("invite", "member")
    secrets = filled.python(
        "print(json.dumps([*Session.objects.values_list('pk', flat=True), *SignInLink.objects.values_list('digest', flat=True)]))"
    )
    filled.run("backup", tmp_path / "b.zip")
    with zipfile.ZipFile(tmp_path / "b.zip") as backup:
        kept = b"".join(map(backup.read, backup.namelist())).decode()
    assert (len(secrets), [secret for secret in secrets if secret in kept]) == (2, [])
    paths = filled.home, tmp_path / "b.zip", *filled.home.glob("*.sqlite3*"), filled.home / "secret_key"
    assert [path.name for path in paths if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("start", [0, 8192])
def test_restore_sets_a_damaged_database_aside(filled, tmp_path, start):
    before, file = filled.lines("extract"), filled.home / "portal.sqlite3"
    filled.run("backup", tmp_path / "b.zip")
    file.write_bytes(damaged := file.read_bytes()[:start].ljust(file.stat().st_size, b"x"))
    filled.run("restore", tmp_path / "missing.zip", status=1)
    assert file.read_bytes() == damaged
    assert "was damaged" in filled.run("restore", tmp_path / "b.zip").stderr
    assert filled.lines("extract") == before
    assert next(filled.home.glob("backups/damaged-*.sqlite3")).read_bytes() == damaged


def test_a_start_that_was_killed_after_migrating_is_finished_by_the_next(portal):
    with sqlite3.connect(portal.home / "portal.sqlite3") as database:
        for table in ("auth_group_permissions", "auth_permission", "lab_milestone"):
            database.execute(f"DELETE FROM {table}")
    portal.run("invite", "helper", "--curator")
    assert portal.python("print(json.dumps(User.objects.get(username='helper').has_perm('pages.curate')))")


@pytest.mark.parametrize(
    "harm",
    [
        "UPDATE pages_record SET name = CAST(x'ff' AS TEXT)",
        "DROP TABLE lab_star",
        "DELETE FROM django_migrations WHERE app = 'pages'",
        "INSERT INTO django_migrations (app, name, applied) VALUES ('pages', '9999_future', '2099-01-01')",
        "PRAGMA writable_schema=ON; UPDATE sqlite_master SET sql = CAST(x'435245415445ff' AS TEXT) WHERE name = 'lab_star'",
    ],
    ids=["text", "table", "history", "newer", "schema"],
)
def test_restore_goes_on_over_any_data_that_cannot_be_read(filled, tmp_path, harm):
    before = filled.lines("extract")
    filled.run("backup", tmp_path / "b.zip")
    with closing(sqlite3.connect(filled.home / "portal.sqlite3")) as database:
        database.executescript(harm)
    assert "is kept as" in filled.run("restore", tmp_path / "b.zip").stderr
    assert filled.lines("extract") == before


@pytest.mark.parametrize("manifest", [[], {"name": "an extension"}, {"format": 99, "migrations": []}, None])
def test_a_file_that_cannot_be_restored_leaves_a_damaged_database_in_place(portal, tmp_path, manifest):
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats/0.1/backup.zip") as whole:
        text = whole.read("manifest.json") if manifest is None else json.dumps(manifest)
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as other:
        other.writestr("manifest.json", text)
    (file := portal.home / "portal.sqlite3").write_bytes(damaged := b"x" * 5000)
    assert "Traceback" not in portal.run("restore", tmp_path / "b.zip", status=1).stderr
    assert file.read_bytes() == damaged


def test_restore_does_not_blame_the_backup_when_the_present_data_cannot_be_kept(filled, tmp_path):
    filled.run("backup", tmp_path / "b.zip")
    (filled.home / "backups").touch()
    said = filled.run("restore", tmp_path / "b.zip", status=1).stderr
    assert ("cannot be kept" in said, "not a whole backup" in said, len(filled.lines("extract"))) == (True, False, 1)


def test_a_sound_database_is_not_set_aside_when_no_file_can_grow(filled, tmp_path):
    resource = pytest.importorskip("resource")
    filled.run("backup", tmp_path / "b.zip")
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (4096, 4096))
    said = filled.run("restore", tmp_path / "b.zip", status=1, preexec_fn=limit).stderr
    assert ("nothing was changed" in said, len(filled.lines("extract"))) == (True, 1)


def test_a_new_database_has_the_tables_that_the_migrations_make(portal, tmp_path):
    shape = """from django.db import connection
look, cursor = connection.introspection, connection.cursor()
print(json.dumps({table: [
    sorted([column.name, column.type_code, column.null_ok] for column in look.get_table_description(cursor, table)),
    sorted(repr([each[part] for part in ("columns", "unique", "index", "foreign_key")]) for each in look.get_constraints(cursor, table).values()),
] for table in look.table_names()}))"""
    replayed = Portal(tmp_path / "replayed")
    replayed.home.mkdir()
    with sqlite3.connect(replayed.home / "portal.sqlite3") as database:
        database.execute(
            "CREATE TABLE django_migrations (id integer PRIMARY KEY NOT NULL, app varchar(255) NOT NULL, name varchar(255) NOT NULL, applied datetime NOT NULL)"
        )
    assert portal.python(shape) == replayed.python(shape)
