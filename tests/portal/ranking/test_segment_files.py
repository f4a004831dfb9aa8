import pytest

from portal.jobs.background import keep_schedule
from portal.ranking import index
from tests.support import call_page

VIEWS = ["/themes/cfp/?state=all&q=glaciers", "/themes/cfp/?like=maps&state=all", "/themes/cfp/?near=Oslo&km=50"]


@pytest.fixture
def names(call, client, settings, tmp_path, monkeypatch):
    """Gives each view's names, as a server that has just started sees them."""
    settings.DATA_FOLDER = tmp_path
    monkeypatch.setattr(index, "SEGMENT", 2)

    def run():
        index._stores.clear()
        return [sorted(row["name"] for row in client.get(f"{view}&format=json").json()["rows"]) for view in VIEWS]

    call(call_page("IceConf 2027", place="Oslo, Norway", topics=("Glaciers", "Snow", "Frost")), "ice")
    for name in ("MapConf", "GeoDays", "Tides", "Ports"):
        call(call_page(f"{name} 2027"))
    return run


def test_a_job_writes_the_files_that_a_first_table_reads(names, tmp_path, monkeypatch):
    loaded, load = [], index.Postings.of
    monkeypatch.setattr(index.Postings, "of", lambda vectors: loaded.append(vectors) or load(vectors))
    monkeypatch.setitem(globals(), "VIEWS", VIEWS[:1])
    assert names() == [["IceConf 2027"]]
    assert len(loaded) == 1


def test_files_that_are_stale_or_damaged_change_no_table(names, call, tmp_path):
    before = names()
    assert before[0] == before[2] == ["IceConf 2027"] and names() == before
    for file in tmp_path.rglob("*.npz"):
        file.write_bytes(file.read_bytes()[:100])
    assert names() == before
    call(call_page("IceConf 2027", place="Lima, Peru", topics=("Deserts", "Snow", "Frost")), "ice")
    assert names() == [[], before[1], []]


def test_a_themes_files_go_with_it(names, theme, tmp_path):
    files = set(tmp_path.rglob("*.npz"))
    keep_schedule()
    assert files and set(tmp_path.rglob("*.npz")) == files
    theme.delete()
    keep_schedule()
    assert list(tmp_path.rglob("*.npz")) == []
