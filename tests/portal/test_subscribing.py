"""A calendar program stays subscribed to a local portal."""

import socket
import subprocess
from urllib.request import urlretrieve

import pytest

from portal.accounts.models import SavedView
from portal.commands import listening
from tests.peers import program
from tests.support import call_page

VDIRSYNCER = """
[general]
status_path = "{folder}/status"
[pair calls]
a = "portal"
b = "local"
collections = null
[storage portal]
type = "http"
url = "{url}"
[storage local]
type = "filesystem"
path = "{folder}/synced"
fileext = ".ics"
"""
KHAL = """
[calendars]
[[synced]]
path = {folder}/synced
[[by_id]]
path = {folder}/by_id
[sqlite]
path = {folder}/khal.db
[locale]
local_timezone = Asia/Tokyo
default_timezone = Asia/Tokyo
timeformat = %H:%M
dateformat = %Y-%m-%d
longdateformat = %Y-%m-%d
datetimeformat = %Y-%m-%d %H:%M
longdatetimeformat = %Y-%m-%d %H:%M
"""
SAVE_VIEW = """
from portal.accounts.users import owner
from portal.alerts.saved_views import save_view, selection_of
address = "/themes/cfp/", "due=60"
print(json.dumps(save_view(owner(), "Soon", *address, selection_of(*address, owner())).token))
"""


def test_a_real_client_shows_an_extension_as_one_moved_event(portal, site, tmp_path):
    vdirsyncer = program("vdirsyncer"), "-c", tmp_path / "sync.conf"
    khal = program("khal"), "-c", tmp_path / "khal.conf"

    def run(*command):
        done = subprocess.run(command, env={"HOME": str(tmp_path)}, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done

    def agenda(name):
        layout = "--day-format", "", "--format", "{start} {title}"
        return run(*khal, "list", "-a", name, *layout, "2027-01-01", "2027-12-31").stdout.splitlines()

    def agendas():
        """vdirsyncer knows a feed's events by their contents, so khal also takes the feed itself, by their ids."""
        run(*vdirsyncer, "sync")
        urlretrieve(url, tmp_path / "feed.ics")
        run(*khal, "import", "--batch", "-a", "by_id", tmp_path / "feed.ics")
        return [agenda("synced"), agenda("by_id")]

    def announce(day):
        portal.run("collect", site.serve("/a/", call_page(due=f"{day} March 2027 23:59 AoE", held="14 October 2027")))

    portal.set_clock(2027, 1, 10)
    announce(5)
    token = portal.python(SAVE_VIEW)
    portal.serve("--no-worker")
    url = f"{portal.url}/feeds/{token}/view.ics"
    for name in ("synced", "by_id"):
        (tmp_path / name).mkdir()
    (tmp_path / "sync.conf").write_text(VDIRSYNCER.format(folder=tmp_path, url=url))
    (tmp_path / "khal.conf").write_text(KHAL.format(folder=tmp_path))
    run(*vdirsyncer, "discover")
    meeting = "2027-10-14 MapConf 2027: Event dates"
    assert agendas() == [["2027-03-06 20:59 MapConf 2027: Paper deadline", meeting]] * 2
    # It is then more than 60 days away.
    announce(19)
    assert agendas() == [["2027-03-20 20:59 MapConf 2027: Paper deadline", meeting]] * 2


@pytest.fixture
def taken(settings, tmp_path, monkeypatch, db):
    """A socket of ours that holds the default port."""
    settings.DATA_FOLDER, settings.TAKEN_PORT = tmp_path, None
    with socket.create_server(("127.0.0.1", 0)) as holder:
        monkeypatch.setattr(listening, "DEFAULT_PORT", holder.getsockname()[1])
        yield holder


def port_of_a_start():
    with listening.listen("127.0.0.1", None) as listener:
        return listener.getsockname()[1]


def test_the_port_of_the_first_start_is_kept(taken, settings):
    first = port_of_a_start()
    assert port_of_a_start() == first != listening.DEFAULT_PORT
    taken.close()
    assert (port_of_a_start(), settings.TAKEN_PORT) == (first, None)


def test_a_start_without_the_usual_port_says_so_and_the_next_goes_back(taken, theme, curator, client):
    SavedView.objects.create(user=curator, theme=theme, name="Mine", path="/themes/cfp/")
    assert port_of_a_start() != listening.DEFAULT_PORT
    assert f"usual port, {listening.DEFAULT_PORT}, was taken" in client.get("/watching/").text
    taken.close()
    assert port_of_a_start() == listening.DEFAULT_PORT
