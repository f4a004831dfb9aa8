"""What every edition has from its series, and from the edition before it."""

from datetime import date
from itertools import permutations

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client

from attrdict.editing import save_edited
from attrdict.models import Attribute
from portal.collect.intake.sources import argument_tasks
from portal.jobs.models import Job
from portal.jobs.queue import request_update, start_job
from portal.store.models import Change, Correction, Record, Statement, ThemeCounter
from tests.catalogues import accept_rates, ai_edition, ccf_series, stand_in, yaml_of
from tests.support import call_page, stored_days

PAST, DUE = date(2026, 3, 5), date(2027, 3, 5)
RATES = accept_rates("ACM MAP", {2024: (20, 100), 2025: (30, 120)})
FACTS = "<p><b>Page limit:</b> 8 pages</p><p><b>Registration fee:</b> 300 EUR</p>"


@pytest.fixture
def take(theme, work, tmp_path):
    def run(*entries):
        (path := tmp_path / "list.yml").write_bytes(yaml_of(*entries))
        return work(start_job(theme, Job.Kind.IMPORT, argument_tasks([str(path)], as_lists=True, fetch=False)))

    return run


def edition(year, name="MapConf", **more):
    return call_page(f"{name} {year}", f"5 March {year}", held=f"2-4 August {year}", **more)


def remembered(record):
    record.refresh_from_db()
    return record.tags, record.ranks, [(each["year"], each["rate"]) for each in record.acceptance]


def facts(record, key="page_limit"):
    return [(field.text, field.is_lent) for field in record.fields.filter(attribute=key)]


@pytest.mark.parametrize("order", list(permutations(range(4)))[::4])
def test_every_edition_has_its_series_subject_rank_and_rates_in_any_order(theme, take, call, order):
    steps = [
        lambda: take(ccf_series("ACM MAP", {2026: PAST})),
        lambda: take(ai_edition("MAP", 2027, ("paper", "Papers", DUE))),
        lambda: take(RATES),
        lambda: call(edition(2028, "MAP")),
    ]
    for number in order:
        steps[number]()
    expected = ["DB", "AI"], ["CCF B"], [(2025, 0.25), (2024, 0.2)]
    assert theme.records.filter(series="").exists()
    assert [each for each in map(remembered, theme.records.all()) if each != expected] == []


def test_a_curators_rank_and_tags_win_and_outlast_a_renewal(theme, take, call, client, curator, work):
    take(ccf_series("MAP", {2026: PAST}))
    listed, pasted = theme.records.get(), call(edition(2027, "MAP"))
    assert client.get("/?tag=DB&rank=CCF+B&format=json").json()["count"] == 1
    client.post(f"/records/{listed.pk}/details/", {"rank": "Top", "tags": "ours"})
    take(ccf_series("MAP", {2026: PAST}) | {"rank": {"ccf": "A"}})
    assert remembered(listed) == (["ours"], ["Top", "CCF A"], [])
    assert remembered(pasted) == (["DB"], ["Top", "CCF A"], [])
    client.post(f"/records/{listed.pk}/remove/")
    work()
    assert remembered(pasted) == (["DB"], ["CCF A"], [])


@pytest.mark.parametrize(
    "name", ["MAP 2027 Workshop on Clay", "Workshop on Clay Tablets (MAP 2027)", "MAP 2027 Workshop: Clay Tablets"]
)
@pytest.mark.parametrize("year", [2026, 2027])
def test_a_workshop_is_no_edition_of_its_host(theme, take, call, name, year):
    take(ccf_series("MAP", {year: date(year, 3, 5)}, "Conference on Rivers"))
    host, workshop = theme.records.get(), call(call_page(name, "5 May 2027", held="6 August 2027"))
    assert remembered(workshop) == ([], [], [])
    assert workshop.first_edition != host.first_edition


def test_a_workshop_is_an_edition_of_its_own_series(take, call):
    take(ccf_series("HOT", {2026: PAST}, "Workshop on Hot Maps"))
    assert remembered(call(call_page("HOT 2027 Workshop", held="2 August 2027")))[1] == ["CCF B"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_series_is_listed_once_though_one_catalogue_has_its_joint_meeting(theme, take, client, curator, order):
    held = {"date": "August 2, 2025", "site": "http://127.0.0.1:2"}
    joint = ai_edition("MAP & GEO", 2025, ("paper", "Papers", date(2025, 3, 5)), **held)
    for each in [joint, ccf_series("MAP", {2025: date(2025, 3, 5), 2026: PAST})][::order]:
        take(each)
    assert [row["name"][:8] for row in client.get("/?estimates=yes&format=json").json()["rows"]] == ["MAP 2026"]
    assert len(set(theme.records.values_list("first_edition"))) == 1


def test_two_series_that_meet_together_stay_two(theme, take):
    take(ccf_series("MAP", {2027: DUE}), ai_edition("GEO", 2027, ("paper", "Papers", DUE), date="August 2, 2027"))
    assert theme.records.count() == 2


def test_a_registration_is_the_papers_if_its_label_says_so(theme, take):
    steps = ("registration", "Paper Registration", date(2027, 2, 26)), ("paper", "Papers", DUE)
    take(ai_edition("MAP", 2027, *steps, ("registration", "Author registration", date(2027, 6, 1))))
    days = [stored_days(theme.records.get(), key) for key in ("abstract_deadline", "registration_deadline")]
    assert days == [["2027-02-26"], ["2027-06-01"]]


def test_rates_come_from_a_folder_and_survive_slips(theme, take, work, tmp_path):
    (folder := tmp_path / "rates" / "DB").mkdir(parents=True)
    swapped = {"title": "MAP", "accept_rates": [{"year": 2025, "accepted": 90, "submitted": 45, "rate": "0,5"}]}
    for name, entry in {"map": swapped, "geo": accept_rates("GEO", {2025: (1, 0)})}.items():
        (folder / f"{name}.yml").write_bytes(yaml_of(entry))
    take(ccf_series("MAP/ATLAS", {2027: DUE}))
    job = work(start_job(theme, Job.Kind.IMPORT, argument_tasks([str(folder.parent)], as_lists=True)))
    assert theme.records.get().acceptance == [{"year": 2025, "rate": 0.5, "accepted": None, "submitted": None}]
    assert job.tasks.get(state="failed").source == "DB/geo.yml"


@pytest.mark.parametrize("subjects", [["DB"], ["DB", "SC"]])
def test_the_subscription_brings_rates_but_none_to_namesakes(theme, client, curator, work, site, settings, subjects):
    ccf = [ccf_series(title, {2027: DUE}, area=area) for title, area in [("MAP", "DB"), ("SEC", "DB"), ("SEC", "SC")]]
    rates = [RATES, accept_rates("SEC", {2025: (1, 2)})]
    settings.CATALOGUE_URLS = stand_in(site, ccf, [ai_edition("ELSE", 2020)], rates)
    client.post("/themes/cfp/catalogues/", {"subject": subjects})
    work()
    (rated,) = theme.records.exclude(acceptance=[])
    for address in ("/", rated.get_absolute_url()):
        assert "25.0% (2025, 30/120) · 20.0% (2024, 20/100)" in client.get(address).text
    assert b"25.0% (2025" in b"".join(client.get("/?format=csv").streaming_content)


@pytest.mark.parametrize("order", [1, -1])
def test_last_times_fact_stands_in_and_follows_its_edition(theme, call, client, curator, work, order):
    old, new = [call(page) for page in [edition(2026, extra=FACTS), edition(2027, place="")][::order]][::order]
    assert (facts(new), facts(new, "fees"), facts(new, "venue")) == ([("8 pages", True)], [], [])
    assert "last time" in client.get("/?columns=page_limit").text
    assert "from the last edition" in client.get(new.get_absolute_url()).text
    assert b"8 pages (last time)" in b"".join(client.get("/?format=csv").streaming_content)
    asked = "?field=page_limit&round=1"
    assert client.get(new.get_absolute_url() + asked).url == old.get_absolute_url() + asked

    client.post(f"/records/{old.pk}/correct/", {"attribute": "page_limit", "text": "9 pages"})
    work()
    assert facts(new) == [("9 pages", True)]
    Statement.objects.all().delete()
    ThemeCounter.objects.update(series_revision=0)
    work(request_update(theme))
    assert facts(new) == [("9 pages", True)]
    client.post(f"/corrections/{Correction.objects.get().pk}/undo/")
    work()
    assert facts(new) == [("8 pages", True)]
    client.post(f"/records/{old.pk}/remove/")
    work()
    assert facts(new) == []
    assert not Change.objects.filter(record=new).exists()


@pytest.mark.parametrize("words", ["10 pages", "No limit"])
def test_an_editions_own_word_ends_it(call, site, refresh, words):
    call(edition(2026, extra=FACTS))
    new = call(edition(2027), "new")
    site.serve("/new/", edition(2027, extra=f"<p><b>Page limit:</b> {words}</p>"))
    refresh()
    assert facts(new) == [(words, False)]


def test_a_curators_choice_stands_in_too(theme, call):
    save_edited(Attribute(theme=theme, key="dress", title="Dress", kind="choice", names="Dress", choices="formal"))
    call(edition(2026, extra="<p><b>Dress:</b> formal</p>"))
    assert facts(call(edition(2027)), "dress") == [("formal", True)]


def test_a_private_editions_words_stay_private(call, client, curator, work, settings):
    mail = "MapConf 2026\n\nPaper deadline: 5 March 2026\nPage limit: 8 pages, hush\n"
    client.post("/add/", {"files": SimpleUploadedFile("call.txt", mail.encode())})
    work()
    new = call(edition(2027))
    assert facts(new) == [("8 pages", True)]
    settings.PORTAL_URL, settings.PUBLIC_READING = "http://portal.lab.example", True
    both = "&".join(f"call={each.pk}" for each in Record.objects.all())
    for address in (
        "/?format=json",
        new.get_absolute_url(),
        *(f"/themes/cfp/compare/?{both}&format={kind}" for kind in ("html", "json")),
    ):
        shown = Client().get(address).text
        assert ("8 pages" in shown, "hush" in shown) == (True, False), address
    assert Client().get("/?format=json&q=hush").json()["count"] == 0


def test_a_namesake_on_another_subject_is_another_series(theme, tmp_path):
    names = {2026: "MAP 2026: Symposium on Ancient Coastal Charts", 2027: "MAP 2027: Symposium on Metal Alloy Printing"}
    for year, name in names.items():
        (tmp_path / f"{year}.html").write_text(call_page(name, f"5 March {year}", held=f"2-4 August {year}"))
    call_command("collect", *(str(tmp_path / f"{year}.html") for year in names))
    assert len({record.first_edition or record.pk for record in theme.records.all()}) == 2


def test_a_call_for_demos_lends_nothing(call):
    call(edition(2026, extra=FACTS).replace("<title>MapConf 2026", "<title>MapConf 2026: Call for Demos"))
    assert facts(call(edition(2027))) == []


def test_a_corrections_qualifier_is_kept_and_its_remark_is_not_searched(call, client, curator, work):
    record = call(edition(2027, extra=FACTS))
    typed = "10 pages excluding references (says zebrafinch)"
    client.post(f"/records/{record.pk}/correct/", {"attribute": "page_limit", "text": typed})
    work()
    assert record.fields.get(attribute="page_limit").value.qualifier.to_json()["choice"] == "+ refs"
    assert Client().get("/?q=zebrafinch&state=all&format=json").json()["count"] == 0
