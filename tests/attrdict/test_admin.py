import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from attrdict.themes import open_theme
from portal.store import rules
from portal.store.models import Page
from tests.support import call_page

LIST = "/admin/attrdict/attribute/"


def act(client, action, *attributes, follow=False, **more):
    data = {"action": action, "_selected_action": [attribute.pk for attribute in attributes]}
    return client.post(LIST, data | more, follow=follow)


def submit(client, attribute, **changes):
    url = f"{LIST}{attribute.pk}/change/"
    data = client.get(url).context["adminform"].form.initial | changes
    return client.post(url, {name: value for name, value in data.items() if value not in (None, False)}, follow=True)


def upload(client, theme, text):
    file = SimpleUploadedFile("d.csv", text.encode())
    return client.post(f"/admin/attrdict/theme/{theme.pk}/import/", {"file": file}, follow=True)


def test_the_list_shows_weights_pages_and_examples(client, curator, call):
    call(call_page())
    page = client.get(LIST, follow=True).text
    assert all(words in page for words in ("Paper deadline", "Bold type", "5 March 2027"))


def test_a_new_attribute_redoes_only_the_pages_that_have_its_label(client, curator, theme, call, work):
    touched, _ = call(call_page(extra="<p>Dress code: Smart")), call(call_page())
    client.post(
        f"{LIST}add/",
        {"theme": theme.pk, "title": "Dress code", "kind": "text", "role": "any", "precedence": 1000, "enabled": "on"},
    )
    rules.mark_changed_pages(theme)
    assert [page.record for page in Page.objects.filter(stale=True)] == [touched]
    work()
    assert touched.fields.get(attribute="dress_code").text == "Smart"


def test_a_merged_key_lives_on_and_a_disabled_attribute_goes(client, curator, theme, call, work):
    record = call(call_page(extra="<h2>Awards</h2><p>A medal"))
    awards, notes, venue = (theme.attributes.get(key=key) for key in ("awards", "notes", "venue"))
    act(client, "merge_selected", awards, notes, survivor=awards.pk)
    act(client, "disable", venue)
    work()
    assert client.get(f"/pages/{record.pk}/notes/?format=json").json()["columns"][0] == "awards"
    assert not record.fields.filter(attribute="venue").exists()


def test_import_export_and_rebuild(client, curator, theme, work):
    upload(client, theme, "key,names\nvenue,Whereabouts")
    assert act(client, "rebuild", theme.attributes.first()).url.startswith("/jobs/")
    work()
    assert b"Whereabouts" in client.get(f"/admin/attrdict/theme/{theme.pk}/export/").content


def test_merging_first_shows_what_it_will_do_and_then_keeps_the_chosen_survivor(client, curator, theme, call):
    call(call_page(extra="<p>Registration deadline: 1 June 2027"))
    paper, other = (theme.attributes.get(key=key) for key in ("paper_deadline", "registration_deadline"))
    page = act(client, "merge_selected", paper, other).text
    assert all(words in page for words in ("may lose a value: 1", "Columns that go: Paper deadline"))
    assert not theme.attributes.exclude(merged_into=None).exists()
    for _twice in range(2):
        act(client, "merge_selected", paper, other, survivor=other.pk)
        assert list(theme.attributes.exclude(merged_into=None)) == list(other.aliases.all()) == [paper]


@pytest.mark.parametrize("way", ["action", "form", "file"])
@pytest.mark.parametrize(
    ("other", "survivor", "cause"),
    [("fees", "notification", "not of one kind"), ("notes", "awards", "is disabled"), ("notes", "call", "Title words")],
)
def test_a_merge_that_cannot_be_is_refused_by_every_way_in(client, curator, theme, way, other, survivor, cause):
    theme.attributes.filter(key="awards").update(enabled=False)
    other, survivor = (theme.attributes.get(key=key) for key in (other, survivor))
    if way == "action":
        response = act(client, "merge_selected", other, survivor, survivor=survivor.pk, follow=True)
    elif way == "form":
        response = submit(client, other, merged_into=survivor.pk)
    else:
        response = upload(client, theme, f"key,merged_into\n{other.key},{survivor.key}")
    assert cause in response.text
    assert not theme.attributes.exclude(merged_into=None).exists()


def test_a_merged_attribute_cannot_have_a_kind_of_its_own(client, curator, theme):
    notes, awards = (theme.attributes.get(key=key) for key in ("notes", "awards"))
    submit(client, notes, merged_into=awards.pk)
    assert "It is merged into “Awards”" in submit(client, notes, kind="date").text


def test_the_curator_is_told_once_whose_label_they_took(client, curator, theme):
    told = "The label “Poster deadline” now goes to “Poster deadline”, and no longer to “Other dates”."
    data = {"theme": theme.pk, "title": "Poster deadline", "kind": "date", "role": "any", "precedence": 1000}
    assert told in client.post(f"{LIST}add/", data | {"enabled": "on"}, follow=True).text
    assert told in client.get(f"{LIST}{theme.attributes.get(key='other_dates').pk}/change/").text
    page = upload(client, theme, "key,kind,names\nshow,date,Demo deadline; Poster deadline").text
    assert told not in page
    assert "“Demo deadline” now goes to “show”, and no longer to “Other dates”" in page
    assert page.count("was given to both") == 1


def test_the_list_is_one_themes_in_the_portals_frame_and_the_readers_language(client, curator, theme):
    grants = open_theme("grants")
    assert client.get(LIST, {"q": "venue"}).url == f"{LIST}?q=venue&theme__id__exact={theme.pk}"
    page = client.get(LIST, {"theme__id__exact": "none"}, follow=True, headers={"Accept-Language": "ja"})
    assert {each.theme for each in page.context["cl"].result_list} == {theme}
    assert all(words in page.text for words in ("辞書: 論文募集", ">論文締切</a>", 'href="/watching/"'))
    adding = client.get(f"{LIST}add/", {"_changelist_filters": f"theme__id__exact={grants.pk}"})
    assert adding.context["adminform"].form["theme"].value() == grants.pk


@pytest.mark.parametrize(
    ("action", "told"),
    [
        ("disable", "Disabled: Venue."),
        ("enable", "Enabled: Venue."),
        ("rebuild", "being rebuilt"),
        ("take_seeds", "no values to take as seeds"),
        ("grow", "looking for more values"),
    ],
)
def test_every_action_says_what_it_did(client, curator, theme, action, told):
    assert told in act(client, action, theme.attributes.get(key="venue"), follow=True).text


def test_rebuild_needs_no_row_ticked(client, curator, theme):
    other = open_theme("recipes")
    assert client.post(f"{LIST}?theme__id__exact={other.pk}", {"action": "rebuild", "index": 0}).url.startswith(
        "/jobs/"
    )
    assert other.jobs.get().tasks.get().options["rebuild"]
