import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from portal.collect.upkeep.freshness import queue_due_checks
from portal.jobs.models import Job
from tests.support import call_page, problem_of, stored_days

SERIES = """
- title: MAP
  description: Conference on Maps
  sub: {area}
  rank: {{ccf: B, core: N}}
  confs:
    - {{year: 2026, link: 'http://127.0.0.1:1/', timeline: [], date: TBD, place: TBD}}
    - year: 2027
      link: {link}
      timeline:
        - deadline: '2027-02-26 23:59:59'
      timezone: UTC-12
      date: Oct 14-16
      place: Oslo, Norway
"""


@pytest.fixture
def upload(client, curator, theme, work):
    def run(name, text):
        client.post("/add/", {"files": SimpleUploadedFile(name, text.encode())})
        return work(Job.objects.filter(owner=curator).first())

    return run


def test_a_list_is_collected(site, upload, theme):
    upload("calls.txt", "\n".join(site.serve(f"/{n}/", call_page(f"Conf{n}X 2027")) for n in range(3)))
    assert theme.records.count() == 3


@pytest.mark.parametrize(
    ("feed", "entry"),
    [
        ("<?xml version='1.0'?><rss version='2.0'><channel>{}</channel></rss>", "<item><link>{}</link></item>"),
        ("<feed xmlns='http://www.w3.org/2005/Atom'>{}</feed>", "<entry><link href='{}'/></entry>"),
    ],
)
def test_a_feed_is_checked_again_for_new_links(site, collect, theme, work, time_is, feed, entry):
    entries = [entry.format(site.serve(f"/{n}/", call_page(f"Conf{n}X 2027"))) for n in range(2)]
    collect(site.serve("/feed", feed.format(entries[0])))
    site.serve("/feed", feed.format("".join(entries)))
    assert theme.records.count() == 1
    time_is(2027, 1, 12)
    queue_due_checks()
    work()
    assert theme.records.count() == 2


def test_ccf_deadlines_gives_values_at_once_and_no_duplicates(site, upload, theme, client):
    text = "".join(SERIES.format(area=area, link=f"{site.url}/{area}/") for area in ("AI", "DB"))
    upload("list.yml", text)
    upload("list.yml", text)
    assert theme.records.count() == 2
    record = theme.records.first()
    deadline, held = (record.fields.get(attribute=key) for key in ("paper_deadline", "event_dates"))
    assert (deadline.value.to_json()["utc"], str(held.value.end), record.ranks) == (
        "2027-02-27T11:59Z",
        "2027-10-16",
        ["CCF B"],
    )
    assert "from ccf-deadlines" in client.get("/?rank=CCF+B").text


def test_the_page_wins_over_the_list_and_the_difference_is_shown(site, upload, theme, client):
    upload("list.yml", SERIES.format(area="AI", link=site.serve("/m/", call_page("MAP 2027", place=None))))
    record = theme.records.get()
    assert (stored_days(record), record.fields.get(attribute="venue").origin) == (["2027-03-05"], "ccf-deadlines")
    assert "ccf-deadlines says 26 Feb 2027" in client.get("/").text


def test_a_link_that_shows_another_year_does_not_overrule_the_list(site, upload, theme):
    upload(
        "list.yml",
        SERIES.format(area="AI", link=site.serve("/m/", call_page("MAP 2028", "5 March 2028", held="1 June 2028"))),
    )
    assert stored_days(theme.records.get()) == ["2027-02-26"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("- confs: [{year: 2027}]", "no 'title'"), ("a: &a [x]\nconfs: *a", "aliases"), ("hello", "No web address")],
)
def test_a_bad_list_says_why(upload, text, cause):
    assert cause in problem_of(upload("list.yml", text))
