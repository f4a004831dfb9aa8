import json
import signal
from argparse import Namespace
from urllib.request import urlopen

import pytest
from django.contrib.auth.models import User

from attrdict.models import Theme
from portal.collect.upkeep import updating
from portal.commands import base
from portal.commands.dispatch import dispatch
from portal.commands.management.commands import dictionary, extract, invite
from portal.store.models import ThemeCounter
from tests.processes import Portal
from tests.support import call_page

MAKERS = ["Aspen Works", "Birch Tools", "Cedar Forge", "Dogwood Mill", "Elm Foundry"]


@pytest.fixture
def shop(tmp_path, portal):
    folder = tmp_path / "pages" / "shop"
    folder.mkdir(parents=True)
    for n, maker in enumerate(MAKERS):
        (folder / f"{n}.html").write_text(
            f"<h1>Kettle {n}</h1><p>Made at <b class=m>{maker}</b> today<ul><li><a href=0.html>Kettle 0</a><li><a href=1.html>Kettle 1</a></ul>"
        )
    portal.run("collect", folder.parent, "--theme", "shop")
    return folder


def test_the_first_start_does_everything_and_stops_cleanly(tmp_path):
    with Portal(tmp_path / "new" / "home") as portal:
        portal.home.parent.mkdir()
        server = portal.serve()
        assert json.load(urlopen(f"{portal.url}/?format=json"))["count"] == 20
        assert json.load(urlopen(f"{portal.url}/health/"))["database"] == "ok"
        assert urlopen(f"{portal.url}/static/admin/css/base.css").status == 200
        assert (portal.home / "secret_key").stat().st_mode & 0o077 == 0
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0
        assert "Traceback" not in portal.log.read_text()


def test_collecting_loads_no_library_that_it_does_not_use(portal, shop):
    code = f"""
import contextlib, sys
import portal.web.urls
from portal.commands.dispatch import dispatch
with contextlib.redirect_stdout(sys.stderr):
    status = dispatch(["dictionary", "--rebuild", "--theme", "shop"]) + dispatch(["collect", {str(shop)!r}])
print(json.dumps([status, sorted({{"sklearn", "scipy", "icalendar", "yaml"}} & set(sys.modules))]))
"""
    assert portal.python(code) == [0, []]


def test_serving_others_needs_a_url_and_is_then_fit_to_deploy(portal):
    assert "set MYPORTAL_URL" in portal.run("serve", "--host", "0.0.0.0", status=1).stderr
    lab = Portal(portal.home, URL="https://portal.lab.example")
    assert "no issues" in lab.run("check", "--deploy", "--fail-level", "WARNING").stdout
    assert lab.lines("invite", "member", "--curator")[0]["link"].startswith("https://portal.lab.example/welcome/")


def test_collect_extract_and_dictionary(portal, tmp_path):
    path = tmp_path / "call.html"
    path.write_text(call_page(due="5 March 2027 AoE"))
    (unstored,) = portal.lines("extract", path)
    assert portal.lines("extract") == []
    assert "no such file" in portal.run("collect", path, tmp_path / "missing.html").stderr
    (record,) = portal.lines("extract")
    field = next(field for field in record["fields"] if field["attribute"] == "paper_deadline")
    assert (record["source"], field["label"], field["value"]["utc"], field["merged"]) == (
        str(path),
        "Paper deadline",
        "2027-03-06T11:59Z",
        "/pages/1/paper_deadline/",
    )
    assert [each["value"] for each in unstored["fields"]] == [each["value"] for each in record["fields"]]
    weights = [attribute["weight"] for attribute in portal.lines("dictionary")]
    assert weights == sorted(weights, reverse=True)
    assert {line["list"] for line in portal.lines("dictionary", "--method", "paper")} == {"WS", "WB"}


def test_the_status_is_not_zero_when_nothing_could_be_done(portal, tmp_path):
    assert "holds no pages" in portal.run("collect", tmp_path, status=1).stderr
    assert "letters, digits" in portal.run("collect", tmp_path, "--theme", "a/b", status=1).stderr
    assert "no command" in portal.run("colect", status=2).stderr


def test_pick_links_teach_and_grow(portal, shop, tmp_path):
    assert portal.lines("pick", shop / "3.html", "--example", "Kettle 1") == [
        {"text": f"Kettle {n}", "href": f"{n}.html"} for n in range(2)
    ]
    assert len(portal.lines("links", "--theme", "shop")) == 8

    seeds = tmp_path / "seeds.json"
    seeds.write_text("[" * 100_000)
    assert "Traceback" not in portal.run("grow", seeds, "--theme", "shop", status=1).stderr
    seeds.write_text(json.dumps({"works": {"names": ["Made"], "values": MAKERS[:3]}}))
    assert [line["value"] for line in portal.lines("grow", seeds, "--theme", "shop")] in (MAKERS[3:], MAKERS[:2:-1])

    lessons = tmp_path / "lessons.jsonl"
    lines = [json.dumps({"source": str(shop / f"{n}.html"), "fields": {"maker": [MAKERS[n]]}}) for n in range(3)]
    lessons.write_text("\r\n".join([*lines, "", "not json", "[" * 100_000]), "utf-8-sig")
    assert "line 5" in portal.run("teach", lessons, "--theme", "shop").stderr
    records = sorted(portal.lines("extract", "--theme", "shop"), key=lambda record: record["source"])
    assert [
        field["text"] for record in records for field in record["fields"] if field["attribute"] == "maker"
    ] == MAKERS


def test_a_rebuild_that_fails_says_so_in_its_status(theme, monkeypatch, capsys):
    monkeypatch.setattr(updating, "rebuild", lambda theme: 1 / 0)
    options = Namespace(theme=theme.name, method="", file=None, rebuild=True)
    assert dictionary.Command().run(options) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_extract_finishes_an_update_that_was_killed_before_the_series(call, theme):
    record = call(call_page())
    theme.records.update(first_edition=None)
    ThemeCounter.objects.update(series_revision=0)
    assert extract.Command().run(Namespace(theme=theme.name, sources=[])) == 0
    assert (theme.records.get().first_edition, updating.is_behind(theme)) == (record.pk, False)


def test_invite_finds_an_account_whatever_its_case_or_width(transactional_db, capsys):
    for name in ("hanako", "Hanako", "ＨＡＮＡＫＯ", "ｈａｎａｋｏ"):
        assert invite.Command().run(Namespace(name=name, curator=False)) == 0
        assert json.loads(capsys.readouterr().out)["user"] == "hanako"


def test_invite_does_not_guess_between_accounts_that_differ_in_case(transactional_db, capsys):
    for name in ("hanako", "Hanako"):
        User.objects.create_user(name)
    assert invite.Command().run(Namespace(name="HANAKO", curator=False)) == 1
    assert "hanako or Hanako" in capsys.readouterr().err
    assert invite.Command().run(Namespace(name="Hanako", curator=False)) == 0
    assert json.loads(capsys.readouterr().out)["user"] == "Hanako"


def test_invite_refuses_a_disabled_account(transactional_db, capsys):
    user = User.objects.create_user("hanako", is_active=False)
    assert invite.Command().run(Namespace(name="hanako", curator=True)) == 1
    said = capsys.readouterr()
    assert (said.out, "is disabled" in said.err, user.groups.exists()) == ("", True, False)


@pytest.mark.parametrize(
    "command",
    [
        "extract",
        "extract a.html",
        "dictionary",
        "dictionary --method paper",
        "links",
        "pick a.html --example A",
        "refresh",
        "teach a.jsonl",
    ],
)
def test_a_mistyped_theme_is_an_error_and_starts_nothing(theme, monkeypatch, capsys, command):
    monkeypatch.setattr(base, "prepare_database", lambda: None)
    Theme.objects.create(name="shop")
    assert dispatch([*command.split(), "--theme", "shpo"]) == 1
    assert "no theme 'shpo'. The themes are: cfp, grants, shop." in capsys.readouterr().err
    assert Theme.objects.count() == 2


def test_a_built_in_theme_is_read_before_anything_is_collected(portal):
    assert portal.lines("dictionary", "--theme", "grants")
