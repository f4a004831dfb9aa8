import gzip
import time

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from portal.collect.intake.sources import argument_tasks
from portal.collect.lists.feed_links import feed_links
from portal.collect.upkeep.pruning import prune_stylesheets
from portal.fetch import fetcher
from portal.jobs.models import Job, Task
from portal.jobs.queue import start_job
from portal.jobs.runner import Runner
from portal.store.models import Snapshot, Stylesheet
from tests.support import call_page, problem_of, stored_days

HIDING = (
    "<link rel=stylesheet href='{}'><p>We study maps of every kind, old and new, "
    "large and small.<p class=old>Paper deadline: 1 February 2027<p>Paper deadline: 5 March 2027"
)


def drip(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
    for _ in range(200):
        request.wfile.write(b"x")
        time.sleep(0.05)


def test_two_spellings_and_a_redirect_are_one_record(site, collect, theme):
    url = site.serve("/a/", call_page())
    site.serve("/a/index.html", call_page())
    collect(url + "#top")
    collect(url.removeprefix("http://") + "index.html", site.serve("/old", status=301, Location="/a/"))
    assert (theme.records.get().source, Snapshot.objects.count()) == (url + "#top", 1)
    assert "MyPortalViewer/" in site.requests[0][1]["User-Agent"]


def test_stylesheets_are_fetched_and_count(site, call):
    site.serve("/a.css", "@import 'b.css';", Content_Type="text/css")
    site.serve("/b.css", ".old{display:none}", Content_Type="text/css")
    assert stored_days(call(HIDING.format("/a.css"))) == ["2027-03-05"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"status": 404}, "no such page"),
        ({"status": 403}, "upload it"),
        ({"status": 429, "Retry_After": "3600"}, "Retry in 3600 seconds"),
        ({"status": 302, "Location": "/x/"}, "loop"),
        ({"status": 302, "Location": "http://10.0.0.1/"}, "10.0.0.1 is not among the hosts"),
        ({"status": 302, "Location": "file:///etc/passwd"}, "Only http and https"),
        ({"body": drip}, "did not finish answering"),
        ({"body": gzip.compress(b" " * 30_000_000), "Content_Encoding": "gzip"}, "larger than 10 MB"),
        ({"body": "<p>cut", "Content_Length": 999}, "connection to 127.0.0.1 failed"),
        ({"body": "%PDF-1.7"}, "damaged"),
        ({"body": "x", "Content_Type": "image/png"}, "not a web page"),
        ({"body": "<div id=app></div><script src=app.js></script>"}, "built by scripts"),
        ({"body": "<title>Just a moment...</title>"}, "robot check"),
        ({"body": "<h1>This domain is for sale</h1>"}, "parked"),
        ({"body": "<div>" * 1000 + "x"}, "400 deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_says_its_cause_and_loses_nothing(site, call, collect, monkeypatch, answer, cause):
    record = call(call_page(), "x")
    monkeypatch.setattr(fetcher, "MAX_SECONDS", 1)
    assert cause in problem_of(collect(site.serve("/x/", **answer)))
    record.refresh_from_db()
    assert (stored_days(record), bool(record.problem)) == (["2027-03-05"], True)


def test_one_bad_source_does_not_stop_the_others(site, collect, theme):
    job = collect("not an address", site.url + "/gone/", site.serve("/a/", call_page()))
    assert (job.tasks.filter(state="failed").count(), theme.records.count()) == (2, 1)


def test_a_saved_page_stands_in_under_the_address_of_one_that_needs_scripts(client, curator, theme, work, site):
    url = site.serve("/a/", "<script></script>")
    files = [
        SimpleUploadedFile("saved.html", HIDING.format("saved_files/a.css").encode()),
        SimpleUploadedFile("a.css", b".old{display:none}"),
    ]
    client.post("/add/", {"urls": url, "files": files})
    work()
    assert (theme.records.get().source, stored_days(theme.records.get()), site.paths) == (url, ["2027-03-05"], [])


def test_an_upload_never_reads_the_servers_disk(client, curator, theme, work, tmp_path):
    (tmp_path / "a.css").write_text(".old{display:none}")
    client.post("/add/", {"files": SimpleUploadedFile("a.html", HIDING.format((tmp_path / "a.css").as_uri()).encode())})
    client.post("/add/", {"urls": str(tmp_path)})
    work()
    assert Snapshot.objects.get().sheets == {}


def test_files_use_only_the_stylesheets_under_their_folder(theme, parsers, tmp_path, site):
    (tmp_path / "in/site").mkdir(parents=True)
    for folder in ("", "in/site"):
        (tmp_path / folder / "a.css").write_text(".old{display:none}")
    for name, href in (("site/root", "/a.css"), ("site/out", "../../a.css"), ("web", site.url + "/a.css")):
        (tmp_path / f"in/{name}.html").write_text(HIDING.format(href))
    job = start_job(theme, Job.Kind.COLLECT, argument_tasks([str(tmp_path / "in")]))
    Runner(parsers, only=job).run(lambda: not Job.objects.filter(pk=job.pk, finished_at=None).exists())
    assert {each.url.rpartition("/")[2]: len(each.sheets) for each in Snapshot.objects.all()} == {
        "root.html": 1,
        "out.html": 0,
        "web.html": 0,
    }
    assert (site.paths, len({record.site for record in theme.records.all()})) == ([], 2)


def test_uploaded_stylesheets_are_stored_once_and_unused_ones_go(client, curator, theme, work):
    pages = [SimpleUploadedFile(f"{n}.html", (HIDING.format("0.css") + f"<h1>No. {n}</h1>").encode()) for n in range(3)]
    sheets = [SimpleUploadedFile(f"{n}.css", b".old{display:none}" + b" " * (9000 + n)) for n in range(4)]
    client.post("/add/", {"files": [*pages, *sheets, SimpleUploadedFile("empty.html", b"<p>")]})
    assert max(len(str(task.options)) for task in Task.objects.all()) < 1000
    prune_stylesheets()
    work()
    assert [stored_days(record) for record in theme.records.all()] == [["2027-03-05"]] * 3
    prune_stylesheets()
    assert Stylesheet.objects.count() == 4, "a failed upload can still be retried"
    Job.objects.all().delete()
    prune_stylesheets()
    assert Stylesheet.objects.count() == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("keyword", ["<!ENTITY", "<!EN<!ENTITY>TITY"])
def test_a_feeds_entities_are_not_expanded(encoding, keyword):
    feed = f'<?xml version="1.0" encoding="{encoding}"?>\n<!DOCTYPE rss [\n{keyword} a '
    feed += '"{}">\n]>\n<rss version="2.0"><channel><item><link>{}'
    body = feed.format("x" * 1000, "https://conf.example/" + "&a;" * 1000) + "</link></item></channel></rss>"
    assert len(feed_links(body.encode(encoding), "")[0]) < len(body)
