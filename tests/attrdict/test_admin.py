from django.core.files.uploadedfile import SimpleUploadedFile

from portal.store.models import Page
from tests.support import call_page

LIST = "/admin/attrdict/attribute/"


def act(client, action, *attributes):
    return client.post(LIST, {"action": action, "_selected_action": [attribute.pk for attribute in attributes]})


def test_the_list_shows_weights_pages_and_examples(client, curator, call):
    call(call_page())
    page = client.get(LIST).text
    assert all(words in page for words in ("Paper deadline", "By boldness", "5 March 2027"))


def test_a_new_attribute_redoes_only_the_pages_that_have_its_label(client, curator, theme, call, work):
    touched, _ = call(call_page(extra="<p>Dress code: Smart")), call(call_page())
    client.post(
        f"{LIST}add/",
        {"theme": theme.pk, "title": "Dress code", "kind": "text", "role": "any", "precedence": 1000, "enabled": "on"},
    )
    assert [page.record for page in Page.objects.filter(stale=True)] == [touched]
    work()
    assert touched.fields.get(attribute="dress_code").text == "Smart"


def test_a_merged_key_lives_on_and_a_disabled_attribute_goes(client, curator, theme, call, work):
    record = call(call_page(extra="<h2>Awards</h2><p>A medal"))
    awards, notes, venue = (theme.attributes.get(key=key) for key in ("awards", "notes", "venue"))
    act(client, "merge_selected", awards, notes)
    act(client, "disable", venue)
    work()
    assert client.get(f"/pages/{record.pk}/notes/?format=json").json()["columns"][0] == "awards"
    assert not record.fields.filter(attribute="venue").exists()


def test_import_export_and_rebuild(client, curator, theme, work):
    upload = SimpleUploadedFile("d.csv", b"key,names\nvenue,Whereabouts")
    client.post(f"/admin/attrdict/theme/{theme.pk}/import/", {"file": upload})
    assert act(client, "rebuild", theme.attributes.first()).url.startswith("/jobs/")
    work()
    assert b"Whereabouts" in client.get(f"/admin/attrdict/theme/{theme.pk}/export/").content
