"""The upgrade tells the built-in cues of an earlier release from a curator's."""

import sqlite3
from contextlib import closing
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.apps import apps

from attrdict.entries import entries_of
from attrdict.models import lines
from extraction.labels.dictionary import Dictionary
from tests.support import starter

renew = import_module("attrdict.migrations.0004_present_cues").renew_built_in_cues


@pytest.fixture(params=["0.1", "0.2"])
def released(request, theme, tmp_path):
    """The theme with that release's built-in cues, as if every attribute had been edited."""
    with ZipFile(Path(__file__).parent.parent / "formats" / request.param / "home.zip") as home:
        path = home.extract("portal.sqlite3", tmp_path)
    query = "SELECT key, cues, sentence_cues FROM attrdict_attribute WHERE origin = 'starter' AND NOT edited"
    with closing(sqlite3.connect(path)) as connection:
        for key, cues, sentence_cues in connection.execute(query):
            theme.attributes.filter(key=key).update(cues=cues, sentence_cues=sentence_cues, edited=True)
    return theme


def upgraded(theme):
    renew(apps, None)
    return Dictionary(entries_of(theme.attributes.all()), starter().scorers)


def test_no_built_in_cue_passes_for_a_curators(released):
    assert upgraded(released).curated.entries == []


def test_added_and_reworded_cues_stay_the_curators(released):
    cues = lines(released.attributes.get(key="notification").cues)
    own = (*(f"{cue} + -ethics" for cue in cues if "announce" in cue or cue == cues[0]), "lantern")
    released.attributes.filter(key="notification").update(cues="\n".join([*own, *cues[1:]]))
    dictionary = upgraded(released)
    assert [(entry.key, entry.cues) for entry in dictionary.curated.entries] == [("notification", own)]
    assert dictionary.reworded == {"notification"}


def test_a_theme_with_no_model_keeps_its_cues(released):
    released.attributes.update(model="")
    before = entries_of(released.attributes.all())
    assert upgraded(released).entries == before
