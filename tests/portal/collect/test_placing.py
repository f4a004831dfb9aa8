"""Which pages become one record, and which stay apart."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from portal.jobs.models import Job
from tests.support import Site, call_page, home_page, meeting_page, problem_of

GOOD = {"MapConf 2027": ["2027-03-05"]}
ROW = """- title: MapConf
  confs:
    - {{year: 2027, link: '{}', timeline: [deadline: '2027-02-26 23:59'], date: Oct 14-16, place: 'Kobe, Japan'}}"""


@pytest.fixture
def upload(client, curator, theme, work):
    def run(text, name="saved.html", url=""):
        client.post("/add/", {"files": SimpleUploadedFile(name, text.encode()), "urls": url})
        return work(Job.objects.filter(owner=curator).first())

    return run


@pytest.mark.parametrize("at_once", [False, True])
def test_neighbours_that_link_to_each_other_stay_apart(site, collect, listed, at_once):
    spring = call_page(
        "Spring Map Meeting", "5 February 2027", held="2 April 2027", extra="<a href=autumn.html>Call for papers</a>"
    )
    autumn = call_page("Autumn Map Meeting", "5 August 2027", extra="<a href=spring.html>Call for papers</a>")
    urls = [
        site.serve("/spring.html", spring),
        site.serve("/autumn.html", autumn),
        site.serve("/101.html", meeting_page(101, 2, "<p><a href=102.html>発表募集</a>")),
        site.serve("/102.html", meeting_page(102, 5, "<p><a href=101.html>発表募集</a>")),
    ]
    for batch in [urls] if at_once else [[url] for url in urls]:
        collect(*batch)
    assert listed() == {
        "Spring Map Meeting": ["2027-02-05"],
        "Autumn Map Meeting": ["2027-08-05"],
        "第101回 地図研究会": ["2027-02-08"],
        "第102回 地図研究会": ["2027-05-08"],
    }


@pytest.mark.parametrize("words", ["第{}回 地図研究会 発表募集", "第{}回 地図研究会", "発表募集"])
def test_a_list_of_meetings_swallows_none(site, collect, refresh, listed, words):
    def serve(numbers):
        links = [(site.serve(f"/sig/{n}/", meeting_page(n, n)), words.format(n)) for n in numbers]
        return site.serve("/sig/", home_page(*links, name="地図研究会"))

    collect(serve([3, 4, 5]))
    serve([4, 5, 6])
    refresh()
    assert listed() == {f"第{n}回 地図研究会": [f"2027-0{n}-08"] for n in (3, 4, 5, 6)}


def test_a_home_page_with_past_editions_is_no_list(site, call, listed):
    site.serve("/m/cfp.html", call_page())
    call(
        home_page(("/25/", "MapConf 2025"), ("/26/", "MapConf 2026"), ("cfp.html", "Call for papers"), name="MapConf"),
        "m",
    )
    assert listed() == GOOD


@pytest.mark.parametrize("order", [("/", "/cfp.html"), ("/cfp.html", "/")])
def test_a_home_page_and_its_call_are_one_though_neither_links(site, collect, listed, theme, order):
    site.serve("/", home_page(extra="<p>Welcome to Kobe"))
    site.serve("/cfp.html", call_page())
    for path in order * 2:
        collect(site.url + path)
    assert (listed(), theme.records.count(), theme.pages.count()) == (GOOD, 1, 2)


def test_on_another_host_the_same_name_needs_a_date_too(site, collect, theme):
    with Site() as other:
        collect(site.serve("/", call_page()))
        collect(other.serve("/namesake/", call_page(due="1 April 2027", place="", held="3 November 2027")))
        assert theme.records.count() == 2
    with Site() as mirror:
        collect(mirror.serve("/", call_page()))
    assert theme.records.count() == 2


@pytest.mark.parametrize("way", ["pasted", "uploaded", "uploaded with its address", "checked"])
def test_a_row_whose_fetch_failed_takes_its_page_later(site, upload, collect, refresh, listed, theme, way):
    url = site.url + "/m/"
    upload(ROW.format(url), "map.yml")
    assert theme.records.get().problem
    site.serve("/m/", call_page())
    if way.startswith("uploaded"):
        upload(call_page(), url=url if way.endswith("address") else "")
    else:
        collect(url) if way == "pasted" else refresh()
    upload(ROW.format(url), "map.yml")
    assert (listed(), theme.records.get().problem) == (GOOD, None)


def test_a_saved_copy_joins_the_page_that_it_was_saved_from(site, collect, upload, listed, theme):
    collect(site.serve("/m/", call_page()))
    comment = f"<!-- saved from url=(0030){site.url}/m/ -->"
    upload(comment + call_page(due="26 February 2027"))
    assert (listed(), theme.records.count()) == (GOOD, 1)
    upload(comment + call_page("SoilConf 2027", "1 June 2027"))
    assert listed() == GOOD | {"SoilConf 2027": ["2027-06-01"]}


@pytest.mark.parametrize("answer", [{}, {"replace": ""}])
def test_an_upload_of_another_call_asks_first_and_the_checks_go_on(site, call, upload, client, work, listed, answer):
    record = call(call_page(), "m")
    job = upload(call_page("SoilConf 2027", "1 June 2027", "Lima, Peru", held="1 December 2027"), url=record.source)
    assert (listed(), "Store it as a record of its own" in client.get(job.get_absolute_url()).text) == (GOOD, True)
    for _ in range(2):
        client.post(f"/tasks/{job.tasks.first().pk}/answer/", answer)
        work()
    assert listed() == ({} if answer else GOOD) | {"SoilConf 2027": ["2027-06-01"]}
    assert record.pages.get().fetch_url == record.source


def test_an_upload_of_the_same_call_is_taken_and_the_checks_go_on(call, upload, listed):
    record = call(call_page(), "m")
    upload(call_page(due="19 March 2027"), url=record.source)
    assert (listed(), record.pages.get().fetch_url) == ({"MapConf 2027": ["2027-03-19"]}, record.source)


def test_a_removed_record_stays_removed(site, call, collect, upload, client, listed):
    record = call(call_page(), "m")
    client.post(f"/records/{record.pk}/remove/")
    assert "curator removed" in problem_of(collect(record.source))
    collect(site.serve("/m/cfp.html", call_page()))
    upload(call_page(), url=record.source)
    upload(record.source, "list.txt")
    upload(ROW.format(record.source), "map.yml")
    assert listed() == {}
    client.post(f"/records/{record.pk}/restore/")
    assert listed() == GOOD


def test_a_feed_is_stored_once_and_a_failed_item_is_tried_again(site, collect, refresh, listed, theme):
    items = "".join(f"<item><link>{site.url}/{n}/</link></item>" for n in (1, 2))
    feed = site.serve("/news", f"<rss version='2.0'><channel>{items}</channel></rss>")
    site.serve("/1/", meeting_page(1, 2))
    collect(feed)
    site.serve("/2/", meeting_page(2, 5))
    refresh()
    again = collect(feed)
    assert (len(listed()), theme.feeds.count(), str(again.tasks.first().note)) == (2, 1, "New addresses found: 0.")


def test_a_list_is_known_by_its_content_and_no_row_is_dropped_unsaid(site, collect, listed):
    rows = [f"Meeting {n},{site.serve(f'/{n}/', meeting_page(n, n))}" for n in (2, 3, 4)]
    job = collect(
        site.serve("/export?id=1", "\n".join(["name,url", *rows, "Meeting 5,to come"]), Content_Type="text/plain")
    )
    assert (len(listed()), problem_of(job)) == (3, "Line 5 holds no web address.")


def test_a_job_whose_every_address_failed_is_not_green(site, upload, client):
    job = upload(f"{site.url}/a/\n{site.url}/b/", "list.txt")
    assert "pill open" not in client.get(job.get_absolute_url()).text
