from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from portal.collect.catalogues.importing import queue_due_refreshes
from portal.jobs.models import Job
from portal.store import series
from portal.store.models import ThemeCounter
from tests.catalogues import ai_edition, ccf_series, stand_in, yaml_of, zip_of
from tests.support import call_page, problem_of, stored_days

DUE = date(2027, 3, 5)


@pytest.fixture
def upload(client, curator, theme, work):
    def run(*files):
        client.post("/add/", {"files": [SimpleUploadedFile(name, body) for name, body in files]})
        return work(Job.objects.filter(owner=curator).first())

    return run


@pytest.fixture
def publish(site, settings):
    def run(ccf, ai=()):
        settings.CATALOGUE_URLS = stand_in(site, ccf, ai or [ai_edition("ELSE", 2020)])

    return run


def test_one_click_brings_the_chosen_subjects_and_renews_them_weekly(
    theme, client, curator, work, publish, site, listed, time_is
):
    def catalogue(due):
        return [ccf_series("MAP", {2027: due}, site=site.url), ccf_series("LOCK", {2027: DUE}, area="SC")]

    publish(catalogue(DUE))
    assert "Add the catalogue" in client.get("/").text
    for _ in range(2):
        client.post("/themes/cfp/catalogues/", {"subject": "DB"})
        work()
    assert listed() == {"MAP 2027: Conference on Maps": ["2027-03-05"]}
    home = client.get("/").text
    assert all(words in home for words in ("Databases and data mining", "github.com/ccfddl"))
    assert "Add the catalogue" not in home
    assert "/MAP/2027/" in site.paths

    publish(catalogue(date(2027, 3, 12)))
    for day, expected in ((15, "2027-03-05"), (18, "2027-03-12")):
        time_is(2027, 1, day)
        queue_due_refreshes()
        work()
        assert listed() == {"MAP 2027: Conference on Maps": [expected]}


def test_a_catalogue_that_is_away_does_not_hold_up_the_other(theme, client, curator, work, publish, site):
    publish([ccf_series("MAP", {2027: DUE})])
    site.serve("/main.zip", status=500)
    client.post("/themes/cfp/catalogues/")
    assert "HTTP 500" in problem_of(work(Job.objects.get(owner=curator)))
    assert theme.records.count() == 1


def test_only_a_curator_subscribes(theme, client, django_user_model):
    client.force_login(django_user_model.objects.create_user("member"))
    assert client.post("/themes/cfp/catalogues/").status_code == 403


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("title", ["MAP", "ACM Map"])
def test_a_series_in_both_is_one_record_with_the_dates_of_both(upload, theme, order, title):
    steps = (
        ("paper", "Papers", DUE),
        ("notification", "Early rejection", "2027-04-01"),
        ("notification", "Decisions", "2027-05-05"),
    )
    files = [("a.yml", yaml_of(ccf_series("MAP", {2027: DUE}))), ("b.yml", yaml_of(ai_edition(title, 2027, *steps)))]
    for file in files[::order] * 2:
        upload(file)
    record = theme.records.get()
    assert (stored_days(record), stored_days(record, "notification")) == (["2027-03-05"], ["2027-05-05"])
    assert (record.ranks, sorted(record.tags)) == (["CCF B"], ["AI", "DB"])
    assert not record.changes.exists()


def test_namesakes_in_other_seasons_stay_apart(upload, theme):
    other = ai_edition(
        "MAP", 2027, ("paper", "Papers", "2027-08-01"), date="December 9-11, 2027", link="http://127.0.0.1:2/"
    )
    upload(("a.yml", yaml_of(ccf_series("MAP", {2027: DUE}))), ("b.yml", yaml_of(other)))
    assert len({record.first_edition for record in theme.records.all()}) == 2


@pytest.mark.parametrize(
    ("comment", "key"),
    [
        ("Poster track", "other_dates"),
        ("Workshops submission deadline", "other_dates"),
        ("Paper submission (short papers)", "other_dates"),
        ("Submission site opens", "submission_opens"),
        ("Abstract deadline", "abstract_deadline"),
        ("Camera-ready papers", "camera_ready"),
        ("Second round", "paper_deadline"),
        ("Papers and posters", "paper_deadline"),
        ("Submissions open on 8 January 2027", "paper_deadline"),
    ],
)
def test_a_date_keeps_its_comment_and_goes_where_that_says(upload, theme, comment, key):
    timeline = [{"deadline": "2027-01-02 23:59:59"}, {"deadline": "2027-06-06 23:59:59", "comment": comment}]
    upload(("a.yml", yaml_of(ccf_series("MAP", {2027: timeline}))))
    [field] = [each for each in theme.records.get().fields.all() if each.text.startswith("2027-06-06")]
    assert (field.attribute, field.label) == (key, comment)


def test_a_zip_or_a_folder_past_200_files_with_one_bad_file(upload, theme, site):
    files = {
        f"DB/{n}.yml": yaml_of(
            ccf_series(f"MAP{'ABCDEFGHIJKLMNO'[n // 15]}{'ABCDEFGHIJKLMNO'[n % 15]}", {2027: DUE}, link="")
        )
        for n in range(205)
    }
    files |= {"types.yml": b"- sub: DB", "bad.yml": b"- confs: [{year: 2027}]"}
    assert "no 'title'" in problem_of(upload(("all.zip", zip_of(files))))
    assert "no 'title'" in problem_of(upload(*files.items()))
    assert theme.records.count() == 205


def test_deep_nesting_is_refused_at_once(upload):
    assert "deep nesting" in problem_of(upload(("a.yml", b"confs: " + b"[" * 400)))


def test_a_collected_page_and_its_series_meet(upload, theme, call, client):
    earlier = call(call_page("MAP 2026", "6 March 2026", held="3-5 August 2026", topics=("Tides", "Reefs", "Buoys")))
    upload(("a.yml", yaml_of(ccf_series("MAP", {2027: DUE}))))
    latest = theme.records.get(series__endswith="2027")
    assert latest.first_edition == earlier.pk
    assert "Reefs" in latest.fields.get(attribute="topics").text
    assert "from the last edition" in client.get(latest.get_absolute_url()).text


def test_series_are_worked_out_in_batches_that_outlast_a_failure(upload, theme, monkeypatch):
    upload(("all.yml", yaml_of(*(ccf_series(name, {2027: DUE}) for name in ("MAP", "REEF", "TIDE", "DUNE", "FERN")))))
    state = theme.records.order_by("pk").values_list("first_edition", "outlook")
    whole, describe, described = list(state.all()), series._describe, []

    def fail_at_the_third(*arguments):
        described.append(arguments)
        assert len(described) != 3, "killed"
        describe(*arguments)

    theme.records.update(first_edition=None, outlook=None)
    ThemeCounter.objects.update(series_revision=0)
    monkeypatch.setattr(series, "_BATCH", 2)
    monkeypatch.setattr(series, "_describe", fail_at_the_third)
    with pytest.raises(AssertionError, match="killed"):
        series.update_series(theme)
    assert theme.records.exclude(first_edition=None).count() == 2
    series.update_series(theme)
    assert list(state.all()) == whole
    assert ThemeCounter.objects.get().series_revision == ThemeCounter.objects.get().revision


def test_one_bad_series_in_the_single_file_costs_only_itself(upload, theme):
    bad = ccf_series("BAD", {2027: DUE}, year="TBD")
    assert "TBD" in problem_of(upload(("all.yml", yaml_of(bad, ccf_series("MAP", {2027: DUE})))))
    assert theme.records.count() == 1


@pytest.mark.parametrize("other", [{"link": "http://127.0.0.1:2/"}, {"deadlines": []}])
def test_a_meeting_s_mistyped_days_do_not_split_its_series(upload, theme, other):
    twin = ai_edition("MAP", 2027, ("paper", "Papers", DUE), date="August 2-4, 2026", **other)
    upload(("a.yml", yaml_of(ccf_series("MAP", {2027: DUE}))), ("b.yml", yaml_of(twin)))
    assert theme.records.count() == 1


def test_a_series_that_is_moved_to_another_subject_keeps_its_record(upload, theme):
    upload(("a.yml", yaml_of(ccf_series("MAP", {2026: date(2026, 3, 6), 2027: DUE}))))
    for _ in range(2):
        upload(("a.yml", yaml_of(ccf_series("MAP", {2026: date(2026, 3, 6), 2027: date(2027, 3, 12)}, area="CG"))))
    assert stored_days(theme.records.get()) == ["2027-03-12"]


def test_two_series_of_a_joint_meeting_stay_two(upload, theme):
    for title in ("MAP", "TIDE"):
        upload(("a.yml", yaml_of(ccf_series("MAP", {2026: date(2026, 3, 6), 2027: DUE}) | {"title": title})))
    assert theme.records.count() == 2


def test_a_series_of_ai_deadlines_follows_its_site(upload, theme):
    for port in (1, 2):
        upload(("a.yml", yaml_of(ai_edition("MAP", 2027, ("paper", "Papers", DUE), site=f"http://127.0.0.1:{port}"))))
    assert theme.records.get().source == "http://127.0.0.1:2/MAP/2027/"


@pytest.mark.parametrize("kind", ["paper", "submission"])
def test_a_submission_of_something_else_is_no_round_of_papers(upload, theme, kind):
    steps = (kind, "Paper submission", DUE), ("submission", "Film Submission", "2027-06-06")
    notices = ("notification", "Decisions", "2027-05-05"), ("notification", "Film Acceptance", "2027-07-07")
    upload(("a.yml", yaml_of(ai_edition("MAP", 2027, *steps, *notices))))
    record = theme.records.get()
    assert (stored_days(record), stored_days(record, "notification")) == (["2027-03-05"], ["2027-05-05"])


def test_a_series_with_no_link_is_not_fetched(upload, theme):
    job = upload(("map.yml", yaml_of(ccf_series("MAP", {2027: DUE}, link=""))))
    assert (problem_of(job), theme.records.get().link_problem) == ("", None)


def test_two_series_with_no_link_share_no_site(upload, theme):
    upload(("a.yml", yaml_of(ccf_series("SIGMAP", {2027: DUE}, link=""))))
    upload(("b.yml", yaml_of(ai_edition("MAP", 2027, ("paper", "Papers", "2027-09-01"), link=""))))
    assert theme.records.count() == 2


def test_a_link_that_one_catalogue_lacks_comes_from_the_other(upload, theme, site):
    upload(("a.yml", yaml_of(ccf_series("MAP", {2027: DUE}, link=""))))
    upload(("b.yml", yaml_of(ai_edition("MAP", 2027, ("paper", "Papers", DUE), site=site.url))))
    assert theme.records.get().source == f"{site.url}/MAP/2027/"
