import lxml.html
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from attrdict.editing import save_edited
from attrdict.exchange import export_csv, import_csv
from attrdict.models import Attribute
from tests.support import call_page

DRESS = {"Alpha": "Casual", "Beta": "Black tie, please", "Gamma": "casual", "Delta": "Ask us", "Eta": "Formal"}
LISTED = "formal / 正装: black tie\ncasual / 平服"


@pytest.fixture
def dress(theme):
    save_edited(attribute := Attribute(theme=theme, title="Dress code", kind="choice", choices=LISTED))
    return attribute


@pytest.fixture
def calls(dress, call):
    return {name: call(call_page(f"{name} 2027", extra=f"<p>Dress code: {text}")) for name, text in DRESS.items()}


def names(client, address):
    return [row["name"].split()[0] for row in client.get(f"{address}&format=json").json()["rows"]]


def test_a_choice_is_filtered_sorted_ranked_exported_and_translated(calls, client, curator):
    assert sorted(names(client, "/?is.dress_code=formal")) == ["Beta", "Eta"]
    assert names(client, "/?is.dress_code=formal&blanks=only") == ["Delta"]
    assert names(client, "/?is.dress_code=other") == []
    assert names(client, "/?sort=dress_code") == ["Beta", "Eta", "Alpha", "Gamma", "Delta"]
    assert names(client, f"/pages/{calls['Gamma'].pk}/dress_code/?") == ["Alpha", "Beta", "Eta", "Delta"]
    fields = client.get("/?q=Beta&format=json").json()["rows"][0]["fields"]
    assert [each["value"] for each in fields if each["attribute"] == "dress_code"] == [{"choice": "formal"}]
    assert '"formal","Black tie, please"' in b"".join(client.get("/?format=csv").streaming_content).decode()

    page = lxml.html.fromstring(client.get("/?columns=dress_code&sort=dress_code", HTTP_ACCEPT_LANGUAGE="ja").text)
    assert page.xpath("//td[@class='of-choice active']//a/text()") == ["正装", "正装", "平服", "平服", "Ask us"]
    assert page.xpath("//select[@name='is.dress_code']/option[@value!='']/text()") == ["正装", "平服"]


def test_a_correction_follows_the_list(calls, dress, client, curator, work):
    client.post(f"/records/{calls['Delta'].pk}/correct/", {"attribute": "dress_code", "text": "平服"})
    assert sorted(names(client, "/?is.dress_code=casual")) == ["Alpha", "Delta", "Gamma"]
    dress.choices = "relaxed: casual|平服"
    save_edited(dress)
    work()
    assert sorted(names(client, "/?is.dress_code=relaxed")) == ["Alpha", "Delta", "Gamma"]


def test_an_empty_list_is_filled_from_the_commonest_texts(calls, dress, theme):
    assert LISTED in export_csv(theme).decode()
    import_csv(theme, b"key,choices\ndress_code,")
    dress.refresh_from_db()
    assert dress.choices.splitlines() == ["Casual", "Black tie, please", "Ask us", "Formal"]


def test_a_private_documents_choice_needs_sign_in(dress, client, curator, work):
    mail = b"IceConf 2027\n\nPaper deadline: 3 May 2027\nVenue: Oslo, Norway\nDress code: Formal\n"
    client.post("/add/", {"files": SimpleUploadedFile("mail.txt", mail)})
    work()
    assert names(client, "/?is.dress_code=formal") == ["IceConf"]
    assert (names(Client(), "/?"), names(Client(), "/?is.dress_code=formal")) == (["IceConf"], [])
    assert "formal" not in Client().get("/?columns=dress_code").text
