"""A new subject's names and columns, learned from its sites' pages together."""

import pytest
from django.core.management import call_command

from attrdict.editing import save_edited, use_as_name
from attrdict.models import Theme
from attrdict.templates import Templates
from attrdict.weights import Usage
from extraction.labels.candidates import NAME_KEY, Candidate
from extraction.values.kinds import Kind
from portal.store.models import Field

KITES = ["Red Swallow", "Blue Heron", "Paper Moon", "North Wind", "Long Tail", "Little Box"]


def plain_shop(n):
    """Its title is the site's, and its price has no label."""
    return (
        f"<title>Kite Catalogue</title><nav><a href=/>Home</a></nav><button>Next</button><div class=cost>${20 + n}.50</div>"
        f"<table><tr><th>Model<td>{KITES[n]}<tr><th>Cloth／生地<td>{['Silk', 'Nylon'][n % 2]}"
        f"<tr><th>Article<td>00{n}4417<tr><th>Weight<td>{n + 2} kg</table>"
        f"<h2>Story</h2><p>{f'The kite number {n} flies well in a light wind and folds small. ' * 4}"
    )


def boxed_shop(n):
    """Each label and its value are two halves of a box."""
    pairs = [("Price", f"${31 + n}.00"), ("Cloth", ["Silk", "Nylon"][n % 2]), ("Total weight", f"{n + 3} kg")]
    boxes = "".join(f"<div class=row><span class=k>{k}</span><span class=v>{v}</span></div>" for k, v in pairs)
    return (
        f"<title>Sky {KITES[n]} | Kite Barn</title><h1>Sky {KITES[n]}</h1><div>{boxes}</div>"
        f"<p>Span: {n + 1}0 km Line: {n + 4} km<h2>Story</h2><p>{f'We sew each of our {n + 9} panels by hand. ' * 5}"
    )


@pytest.fixture
def kites(theme, tmp_path):
    for site, page in (("plain", plain_shop), ("boxed", boxed_shop)):
        (tmp_path / site).mkdir()
        for n in range(6):
            (tmp_path / site / f"{n}.html").write_text(f"<meta charset=utf-8>{page(n)}", "utf-8")
    call_command("collect", str(tmp_path), "--theme", "kites")
    return Theme.objects.get(name="kites")


def texts(theme, title):
    key = theme.attributes.get(title__startswith=title).key
    return {field.record.name: field.text for field in Field.objects.filter(theme=theme, attribute=key)}


def test_one_table_from_two_sites(kites, client):
    assert {record.name for record in kites.records.all()} == {*KITES, *(f"Sky {name}" for name in KITES)}
    prices, weights = texts(kites, "Price"), texts(kites, "Weight")
    assert (prices["Blue Heron"], prices["Sky Blue Heron"], len(prices)) == ("$21.50", "$32.00", 12)
    assert (weights["Blue Heron"], weights["Sky Blue Heron"]) == ("3 kg", "4 kg")
    assert (texts(kites, "Span")["Sky Paper Moon"], texts(kites, "Line")["Sky Paper Moon"]) == ("30 km", "6 km")

    cloth = kites.attributes.get(title__startswith="Cloth")
    assert (cloth.kind, kites.attributes.get(title="Article").kind) == ("choice", "text")
    view = client.get(f"/themes/kites/?format=json&is.{cloth.key}=Silk").json()
    assert view["count"] == 6
    columns = client.get("/themes/kites/?format=json").json()["columns"]
    assert set(columns[:3]) == {"price", "weight", cloth.key}
    assert columns[-1] == "story"
    assert not {"next", "model"} & set(columns)


def collect_more(folder, pages):
    folder.mkdir(exist_ok=True)
    for n, html in enumerate(pages):
        (folder / f"{n}.html").write_text(f"<meta charset=utf-8>{html}", "utf-8")
    call_command("collect", str(folder.parent), "--theme", "kites")


def test_an_edited_column_goes_on_learning(kites, tmp_path):
    for attribute in kites.attributes.filter(key__in=["weight", "cloth_生地"]):
        attribute.title = f"Our {attribute.title}"
        save_edited(attribute)
    pages = (
        f"<title>Wing {name}</title><h1>Wing {name}</h1><p>Net weight: {n + 2} kg<p>Cloth: Not silk"
        for n, name in enumerate(KITES)
    )
    collect_more(tmp_path / "third", pages)
    assert texts(kites, "Our Weight")["Wing Paper Moon"] == "4 kg"
    cloth = Field.objects.get(attribute="cloth_生地", record__name="Wing Paper Moon")
    assert cloth.value.to_json() == {"choice": "Not silk"}


@pytest.mark.parametrize(("key", "is_name", "name"), [("model", False, "Kite Catalogue"), ("article", True, "0004417")])
def test_a_curators_choice_of_name_holds_and_costs_no_column(kites, key, is_name, name):
    before = set(kites.attributes.values_list("key", flat=True))
    use_as_name(kites.attributes.get(key=key), is_name)
    call_command("dictionary", "--rebuild", "--theme", "kites")
    assert set(kites.attributes.values_list("key", flat=True)) == before
    assert kites.records.get(source__endswith="plain/0.html").name == name


def test_a_badge_does_not_take_the_slot_of_a_price(kites, tmp_path):
    badge = "<div class=cost>Sold out</div><div class=cost>"
    collect_more(tmp_path / "plain", [plain_shop(0).replace("<div class=cost>", badge)])
    assert [field.text for field in Field.objects.filter(attribute="price", record__name=KITES[0])] == ["$20.50"]


def test_the_learner_takes_no_name_from_a_private_document(theme, tmp_path):
    (tmp_path / "staff").mkdir()
    for n, name in enumerate(KITES):
        (tmp_path / "staff" / f"{n}.txt").write_text(
            f"Interview schedule\n\nCandidate: {name}\nDate: {n + 1} March 2027"
        )
    call_command("collect", str(tmp_path), "--theme", "staff")
    assert set(Theme.objects.get(name="staff").records.values_list("name", flat=True)) == {"Interview schedule"}


def test_a_label_on_many_sites_is_averaged_once(monkeypatch):
    usage, asked, mean = Usage(), [], Usage.mean
    for page in range(200):
        usage.add(page, f"site {page}", Candidate("price", "Price", Kind.TEXT, 1, True, 1, f"{page} yen"))
    monkeypatch.setattr(Usage, "mean", lambda self, measure: asked.append(measure) or mean(self, measure))
    Templates([usage], dict.fromkeys(usage.by_site, 1))
    assert asked == ["layout"]


def test_a_label_is_averaged_no_more_often_on_many_sites_than_on_few(monkeypatch):
    asked, mean = [], Usage.mean
    monkeypatch.setattr(Usage, "mean", lambda self, measure: asked.append(measure) or mean(self, measure))

    def averages(sites):
        name, model = Usage(), Usage()
        for page, site in enumerate(2 * [f"shop {number}" for number in range(sites)]):
            name.add(page, site, Candidate(NAME_KEY, "", Kind.TEXT, 1, True, 1, site))
            model.add(page, site, Candidate("model", "Model", Kind.TEXT, 1, True, 1, KITES[page // sites]))
        asked.clear()
        assert Templates([name, model], dict.fromkeys(name.by_site, 2)).naming([model]) == [model]
        return len(asked)

    assert averages(200) == averages(2)
