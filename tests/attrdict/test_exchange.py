import pytest

from attrdict.editing import merge, save_edited
from attrdict.entries import entries_of
from attrdict.exchange import DictionaryFileError, export_csv, import_csv
from attrdict.models import Theme
from attrdict.themes import open_theme

pytestmark = pytest.mark.django_db
CLEAN = "key,title,kind,names,enabled\ndue,論文の締め切り,date,締切; 提出期限,yes\nhall,開催する場所,place,会場,no\n"


def imported(data):
    theme = Theme.objects.create(name=f"theme{Theme.objects.count()}")
    import_csv(theme, data)
    return list(theme.attributes.order_by("key").values_list("key", "title", "kind", "names", "enabled"))


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        (CLEAN + "Total,,,2,\n").encode(),
        (CLEAN + ",合計,,,\n").encode(),
        CLEAN.replace("\n", "\r\n").encode("cp932"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("sep=;\n" + CLEAN.replace("締切; 提出期限", '"締切\n提出期限"').replace(",", ";")).encode(),
        ("My dictionary,,\n,,\n" + CLEAN.replace("\nhall", "\n\n,,,,\nhall")).encode(),
        CLEAN.replace("key,title,kind", "Key , TITLE,Kind").replace("date", "Date").replace("yes", "TRUE").encode(),
    ],
)
def test_files_as_spreadsheets_save_them(data):
    assert imported(data) == [
        ("due", "論文の締め切り", "date", "締切\n提出期限", True),
        ("hall", "開催する場所", "place", "会場", False),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN.replace("place", "town"), "Line 3, column kind"),
        (CLEAN.replace("hall", "due"), "used twice"),
        (CLEAN.replace("締切;", "締切,"), "Line 2 has more cells"),
        (CLEAN.replace("締切;", '"締切;'), "Line 2: a quote is not closed"),
        (CLEAN.replace("締切;", '"締切;').replace("会場", '"会場"'), "Line 2: a quote is not closed"),
        ("a,b\n1,2", "No header"),
        ("key,merged_into\na,b\nb,a", "Line 2"),
        ("PK\x03\x04", "Excel workbook"),
    ],
)
def test_a_bad_file_names_its_cause_and_changes_nothing(data, cause):
    theme = Theme.objects.create(name="t")
    with pytest.raises(DictionaryFileError, match=cause):
        import_csv(theme, data.encode())
    assert not theme.attributes.exists()


def test_an_export_imports_unchanged_and_holds_no_formula():
    theme = open_theme("cfp")
    theme.attributes.filter(key="venue").update(title="=SUM(A1)")
    data = export_csv(theme)
    assert b'"\'=SUM(A1)"' in data
    assert import_csv(theme, data) == 0
    copy = Theme.objects.create(name="copy")
    import_csv(copy, data)
    assert export_csv(copy) == data


def test_padding_with_nul_is_dropped():
    assert imported(CLEAN.replace("会場", "会場\0").encode())[1][3] == "会場"


@pytest.fixture
def edited():
    """With what a browser's form stores: its line ends, blank lines, and a semicolon within a name."""
    theme = open_theme("cfp")
    venue, notes, awards = (theme.attributes.get(key=key) for key in ("venue", "notes", "awards"))
    venue.names, venue.seeds = venue.names.replace("Where\n", "Town; hall\n"), "Kobe \r\n\r\nOslo\r\nKobe"
    save_edited(venue)
    merge(awards, [notes])
    awards.enabled, awards.kind = False, "quantity"
    save_edited(awards)
    return theme


def test_an_untouched_export_of_an_edited_dictionary_changes_nothing(edited):
    before = list(edited.attributes.values())
    assert import_csv(edited, export_csv(edited)) == 0
    assert list(edited.attributes.values()) == before


def test_a_copy_keeps_removed_names_and_which_names_are_the_curators(edited):
    copy = Theme.objects.create(name="copy")
    import_csv(copy, export_csv(edited))
    entries = entries_of(copy.attributes.all())
    assert [(each.key, each.refused, each.claimed) for each in entries if each.refused or each.claimed] == [
        ("venue", ("Where",), ("Town, hall",))
    ]
    assert copy.attributes.get(key="notes").merged_into.key == "awards"


def test_an_attribute_may_be_called_total():
    assert imported(f"{CLEAN}total,Total,quantity,,".encode())[-1][:3] == ("total", "Total", "quantity")
