import pytest

from extraction.values.choices import Choice, choice_line, listed_choices, read_choice
from extraction.values.kinds import value_from_json

LINES = (
    "double-blind / ダブルブラインド: double anonymous|二重盲検",
    "blind: anonymous + review + -not",
    "double-blind: names + hidden",
    "前期",
    "前期集中",
    "2",
    "A",
    "A-",
    "C++",
    "9:00",
)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Reviews are Double Blind.", "double-blind"),
        ("査読は二重盲検です", "double-blind"),
        ("ダブルブラインド", "double-blind"),
        ("names are hidden", "double-blind"),
        ("double-anonymous", "double-blind"),
        ("anonymous reviews", "blind"),
        ("anonymous", None),
        ("not blind", None),
        ("blinded", None),
        ("double-blind, or blind", None),
        ("前期集中", "前期集中"),
        ("今年の前期", "前期"),
        ("２単位", "2"),
        ("12単位", None),
        ("2.5", None),
        ("a-", "A-"),
        ("in C++", "C++"),
        ("from 9:00", "9:00"),
        ("", None),
    ],
)
def test_a_text_gets_the_one_value_that_it_holds(text, name):
    choice = read_choice(text, LINES)
    assert (choice and choice.name) == name


def test_any_text_can_be_listed_and_is_then_its_own_value():
    for text in ("Full / part time", "Note: none", "a : b", "（*）", "x | y + z"):
        lines = (choice_line(text),)
        assert [read_choice(text, lines)] == listed_choices(lines) == [Choice(lines[0])]


def test_a_value_is_stored_with_its_title():
    choice = listed_choices(LINES)[0]
    assert value_from_json(choice.to_json()) == choice == Choice("double-blind", "ダブルブラインド")
