import json
import re
import shutil
from base64 import b64encode
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
from django.http import QueryDict

from extraction.values.encoder import Encoder
from portal.accounts.models import Star
from portal.collect.intake.sources import url_tasks
from portal.core.codes import Problem
from portal.jobs import queue
from portal.jobs.models import Job
from portal.jobs.runner import Runner
from portal.jobs.work import NotYetError, Work
from portal.meaning import embedding, language_model
from portal.meaning.jobs import follow_all, start_fetching, waiting_count
from portal.meaning.models import Subject
from portal.ranking.selection import selection_at
from tests.processes import Portal
from tests.support import call_page
from tests.tiny_model import tiny_model

SYNONYMS = {"データベース": "database", "ロボット": "robot", "地図": "map"}
PAGES = {
    "Robo 2027": ("Robot arms", "Robot legs", "Walking"),
    "Data 2027": ("Funding", "Database tuning", "Teaching"),
    "Chizu 2027": ("地図の歴史", "地図の投影", "測量"),
    "Atlas 2027": ("Map making", "Old maps", "Robot surveyors"),
}


@pytest.fixture
def model(tmp_path):
    return tiny_model(tmp_path / "model", SYNONYMS)


@pytest.fixture
def calls(site, collect, theme):
    collect(*(site.serve(f"/{n}/", call_page(name, topics=PAGES[name])) for n, name in enumerate(PAGES)))
    return {record.name: record for record in theme.records.all()}


@pytest.fixture
def embedded(calls, model, settings, theme, work):
    settings.MODEL_FOLDER = model
    work(start_fetching(theme, None))
    return calls


@pytest.fixture
def encoded(monkeypatch):
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, new: texts.extend(new) or encode(self, new))
    return texts


def ranked(user=None, record=None, key=None, **query):
    selection = selection_at(QueryDict(urlencode(query)), user, record=record and record.pk, key=key)
    return [(row.name, selection.ranking.reason(row)) for row in selection.page]


def run_alone(job, parsers):
    Runner(parsers, only=job).run(lambda: not Job.objects.filter(pk=job.pk, finished_at=None).exists())


def test_a_japanese_abstract_finds_english_topics(embedded):
    assert ranked(like="データベースを速くする")[0] == ("Data 2027", "Database tuning")


def test_the_end_of_a_long_abstract_counts(embedded):
    assert ranked(like="それは何かである。" * 300 + "データベース")[0][0] == "Data 2027"


def test_it_tells_when_nothing_fits(embedded):
    def fits(abstract):
        return selection_at(QueryDict(urlencode({"like": abstract})), None).fits_well

    assert fits("ロボット")
    assert not fits("羊毛の交易")


@pytest.mark.parametrize("key", ["topics", None])
def test_topics_and_similar_pages_cross_languages(embedded, key):
    assert ranked(record=embedded["Chizu 2027"], key=key)[0] == ("Atlas 2027", "Old maps · Map making")


def test_for_you_crosses_languages_and_puts_the_seen_last(embedded, curator):
    Star.objects.create(user=curator, record=embedded["Chizu 2027"])
    rows = ranked(curator, order="for-you")
    assert rows[0] == ("Atlas 2027", "like Chizu 2027, which you starred: Old maps · Map making")
    assert rows[-1][0] == "Chizu 2027"


def test_a_record_with_no_topics_is_known_by_its_opening(embedded, call):
    call("<meta charset=utf-8><h1>Kura 2027</h1><p>データベースの会です。<p>Paper deadline: 5 March 2027")
    assert ranked(record=embedded["Data 2027"], key="topics")[0] == ("Kura 2027", "")


def test_a_new_record_ranks_by_words_until_a_job_of_its_own_embeds_it(embedded, site, theme, parsers, work):
    url = site.serve("/new/", call_page("Store 2027", topics=("Database logs", "Database locks", "Disks")))
    run_alone(queue.start_job(theme, Job.Kind.COLLECT, url_tasks([url])), parsers)
    assert waiting_count(theme) == 1
    assert ranked(like="database")[:2] == [
        ("Data 2027", "Database tuning"),
        ("Store 2027", "Database logs · Database locks"),
    ]
    work()
    assert waiting_count(theme) == 0
    assert dict(ranked(like="データベース")[:2])["Store 2027"] == "Database logs · Database locks"


def test_changed_topics_follow_and_no_line_is_embedded_twice(embedded, site, refresh, encoded):
    site.serve("/0/", call_page("Robo 2027", topics=("Database arms", "Database tuning", "Walking")))
    refresh()
    assert encoded == ["Database arms"]
    assert ranked(like="ロボット")[0][0] == "Atlas 2027"


def test_open_calls_come_first(calls, call, model, settings, theme, work, encoded, monkeypatch):
    call(call_page("Shut 2027", "1 January 2027"))
    monkeypatch.setattr(embedding, "_BATCH", 1)
    settings.MODEL_FOLDER = model
    work(start_fetching(theme, None))
    assert [text for text in encoded if text.endswith("2027")][-1] == "Shut 2027"


def test_background_work_gives_way_to_a_person(calls, model, settings, theme, curator, parsers):
    settings.MODEL_FOLDER = model
    follow_all()
    follow_all()
    task = Job.objects.get(kind="meaning").tasks.get()
    queue.start_job(theme, Job.Kind.COLLECT, [], owner=curator)
    with pytest.raises(NotYetError):
        embedding.embed_step(Work(task, parsers))


def test_another_model_starts_afresh(embedded, settings, tmp_path, theme, work):
    settings.MODEL_FOLDER = tiny_model(tmp_path / "other", {"歩行": "walking"})
    assert waiting_count(theme) == 4
    follow_all()
    work()
    assert ranked(like="歩行")[0] == ("Robo 2027", "Walking")


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_model_is_reported_once_and_words_rank(calls, model, settings, theme, work, name):
    path = Path(model, name)
    path.write_bytes(path.read_bytes()[:-20])
    settings.MODEL_FOLDER = model
    job = work(start_fetching(theme, None))
    follow_all()
    assert job.tasks.get(state="failed").problem.code == Problem.BAD_MODEL
    assert Job.objects.filter(kind="meaning").count() == 1
    assert ranked(like="database")[0] == ("Data 2027", "Database tuning")


@pytest.fixture
def hub(model, settings, tmp_path, monkeypatch):
    """The names of the files that were downloaded."""
    asked = []

    def download(_repository, name, *, revision, local_dir, token, tqdm_class):
        assert re.fullmatch("[0-9a-f]{40}", revision)
        with tqdm_class(total=10) as bar:
            bar.update(10)
        local_dir.mkdir(parents=True, exist_ok=True)
        asked.append(Path(shutil.copy(Path(model, name), local_dir)).name)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr(language_model, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    settings.MODEL_FOLDER = ""
    return asked


def test_the_model_is_downloaded_only_when_asked_and_once(hub, calls, theme, work, curator):
    follow_all()
    work()
    assert language_model.can_be_fetched()
    assert not hub
    assert start_fetching(theme, curator) == start_fetching(theme, curator)
    work()
    work(start_fetching(theme, curator))
    assert (len(hub), Subject.objects.count(), language_model.can_be_fetched()) == (3, 4, False)


def test_a_failed_download_says_so_and_can_be_tried_again(hub, model, calls, theme, work):
    weights = Path(model, "model.safetensors")
    away = weights.rename(weights.with_suffix(".away"))
    job = work(start_fetching(theme, None))
    assert job.tasks.get(state="failed").problem.code == Problem.MODEL_DOWNLOAD_FAILED
    assert not language_model.is_ready()
    away.rename(weights)
    queue.retry(job)
    work()
    assert Subject.objects.count() == 4


def leave_partial_file():
    path = language_model.folder() / ".cache/huggingface/download/a.b.c.incomplete"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"part")
    return path


def test_a_download_first_removes_what_a_killed_one_left(hub, model, theme, work):
    Path(model, "model.safetensors").unlink()
    partial = leave_partial_file()
    work(start_fetching(theme, None))
    assert not partial.exists()


def test_a_model_that_is_there_is_used_whatever_its_revision_and_its_folder_is_tidied(hub, model, calls, theme, work):
    shutil.copytree(model, language_model.folder())
    partial = leave_partial_file()
    work(start_fetching(theme, None))
    assert (hub, Subject.objects.count(), partial.exists()) == ([], 4, False)


@pytest.mark.parametrize("scheme", ["http://", ""])
def test_the_download_gives_its_proxy_the_password_and_prints_none_of_it(portal, site, tmp_path, scheme):
    """The site plays the proxy, and the hub behind it."""
    asked = []

    def refuse(request):
        asked.append(request.headers["Proxy-Authorization"])
        request.answer(404, {"X-Error-Code": "RevisionNotFound"}, b"")

    site._server.RequestHandlerClass.do_HEAD = refuse
    proxy = f"{scheme}lab:sesame#open@{site.url.removeprefix('http://')}"
    with Portal(portal.home, MODEL="") as own:
        own.environment |= {"HTTP_PROXY": proxy, "HF_ENDPOINT": site.url}
        own.environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
        said = own.run("meaning", status=1).stderr
    assert "could not be downloaded" in said
    assert "sesame" not in said
    assert set(asked) == {f"Basic {b64encode(b'lab:sesame#open').decode()}"}


def test_a_server_sees_what_a_command_embeds_and_what_a_backup_restores(portal, model, tmp_path):
    for name, topics in PAGES.items():
        (tmp_path / f"{name}.html").write_text(call_page(name, topics=topics), "utf-8")
    portal.run("collect", *tmp_path.glob("*.html"))
    assert "MYPORTAL_MODEL=none" in portal.run("meaning", status=1).stderr
    assert "cannot be read" in Portal(portal.home, MODEL=str(tmp_path / "nowhere")).run("meaning", status=1).stderr
    with Portal(portal.home, MODEL=model) as own:
        own.serve()

        def first():
            with urlopen(
                f"{own.url}/?format=json&state=all&order=closeness&{urlencode({'like': 'データベース'})}"
            ) as reply:
                row = json.load(reply)["rows"][0]
            return row["name"], row["why"]

        first()
        assert "meaning: 4" in own.run("meaning").stderr
        assert first() == ("Data 2027", "Database tuning")
        own.run("backup", tmp_path / "all.zip")
        own.run("restore", tmp_path / "all.zip")
        assert first() == ("Data 2027", "Database tuning")
