import pytest

from attrdict.editing import save_edited
from attrdict.exchange import DictionaryFileError, export_csv, import_csv
from attrdict.models import Theme
from attrdict.themes import STARTERS, load_starter, open_theme
from portal.commands.upgrading import prepare_database
from portal.store import rules
from portal.store.models import ThemeRules


@pytest.mark.parametrize("name", [path.stem for path in STARTERS.glob("*.csv")])
def test_a_starter_is_valid_and_survives_an_upgrade(transactional_db, name):
    theme = open_theme(name)
    assert theme.attributes.exists()
    for attribute in theme.attributes.all():
        attribute.full_clean()
    before = export_csv(theme)
    ThemeRules.objects.update(reader_version=0)
    prepare_database()
    assert export_csv(theme) == before


def test_an_upgrade_renews_built_in_attributes_and_keeps_edits(theme):
    other, empty = Theme.objects.create(name="other"), open_theme("recipes")
    load_starter(other, "cfp")
    fresh = theme.attributes.get(key="paper_deadline").names
    other.attributes.filter(key="paper_deadline").update(names="Old name", default_names="Old name")
    other.attributes.filter(key="camera_ready").delete()
    edited = other.attributes.get(key="notification")
    edited.names = "Verdict"
    save_edited(edited)
    ThemeRules.objects.update(reader_version=0)
    prepare_database()
    entries = rules.published(other).dictionary.by_key
    assert other.attributes.get(key="paper_deadline").names == fresh
    assert (entries["notification"].names, entries["paper_deadline"].claimed) == (("Verdict",), ())
    assert "camera_ready" in entries
    assert not empty.attributes.exists()


def test_a_model_that_is_not_shipped_is_refused(theme):
    with pytest.raises(DictionaryFileError, match="column model"):
        import_csv(theme, b"key,model\npaper_deadline,nope\n")
