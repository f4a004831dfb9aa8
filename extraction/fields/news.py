"""News replaces what it moves: a sentence that announces a change, or a later message of a thread."""

import re
from dataclasses import replace
from datetime import datetime
from functools import partial

from extraction.fields.field import DOUBT_BELOW, Field, Origin, field_at
from extraction.labels.announcements import Announcement, News, find_announcements, news_in
from extraction.labels.date_context import DateContext
from extraction.labels.dictionary import Dictionary, Role
from extraction.labels.reading import Reading
from extraction.labels.subjects import entry_named, is_of_something_else, is_vague, unnamed_deadline
from extraction.page.quotes import find_quote
from extraction.values.approximate import Approximate
from extraction.values.dates import EXTENSION_DAYS, DateValue, period_of
from extraction.values.editions import read_name
from extraction.values.kinds import Kind, is_definite
from extraction.values.place_names import Certainty
from extraction.values.places import is_located, read_place

_NEWS_HEADING = re.compile(r"(?i)\b(?:news?|updates?|announcements?)\b|新着|最新|更新|お知らせ|ニュース")


def with_news(
    fields: list[Field], name: str, reading: Reading, dictionary: Dictionary, context: DateContext
) -> list[Field]:
    """Returns the fields, with those that the page announces in place of those that they move."""
    document = reading.document
    if dictionary.side_for(document.title, Kind.DATE):
        dictionary = dictionary.without_sides
    in_title = News.EXTENDED if news_in(document.title) is News.EXTENDED else None
    for field in (field for field in fields if field.attribute in dictionary.deadline_keys and field.span):
        field.is_vague = is_vague(field.label or "", field.attribute, dictionary)
        field.news = in_title
    for announced in find_announcements(reading) if dictionary.leading_keys else ():
        if not (new := _announced_field(announced, name, reading, dictionary, context)):
            continue
        old = _field_meant(new, fields, dictionary)
        # Vague words that fit none of the page's deadlines are old news, or about something else.
        is_stray = not old and any(_is_dated_deadline(each, dictionary) for each in fields)
        if new.is_vague and (is_stray or _is_another_attributes(new, fields, dictionary)):
            continue
        new.attribute = old.attribute if old else new.attribute
        if old and new.value and new.value.agrees(old.value):
            # Vague news does not confirm what a label elsewhere was taken for.
            is_confirmed = not new.is_vague or old.span == new.span
            old.news, old.confidence = new.news, max(old.confidence, new.confidence * is_confirmed)
            old.value = _replacing(old, new).value
        elif not old or not is_definite(old.value) or _is_in_sentence(old, new, announced) or _moves(new, old):
            new = _replacing(new, old) if old else new
            fields = [new if each is old else each for each in fields] if old else [*fields, new]
            # A date in the sentence may have been taken for something else.
            taken = [pair.mention.span for pair in announced.former] + [announced.new]
            fields = [each for each in fields if each is new or each.span not in taken]
    return fields


def with_thread(fields: list[Field], messages: list[tuple[datetime | None, list[Field]]], text: str) -> list[Field]:
    """Returns a thread's fields as its newest message has them, each with when it was first said.

    `messages` holds the date and the leading fields of each one, newest first.
    """
    latest: dict[str, list[Field]] = {}
    for sent, own in reversed(messages):
        for key in dict.fromkeys(field.attribute for field in own):
            said, was = [replace(each, said=sent) for each in own if each.attribute == key], latest.get(key)
            if not (was and is_definite(was[0].value)):
                latest[key] = said
            elif len(said) >= len(was):
                latest[key] = [_after_message(*both) for both in zip(said, was, strict=False)] + said[len(was) :]
            else:
                nearest = min(was, key=partial(_distance, said[0]))
                latest[key] = [_after_message(said[0], each) if each is nearest else each for each in was]
    for key, chosen in latest.items():
        labels = [span for each in fields if each.attribute == key for span in each.label_spans]
        for field in chosen:
            label = find_quote(text, field.label) if field.label and not labels else None
            field.span, field.label_spans, labels = find_quote(text, field.text), [label] if label else labels, []
    spans = {field.span for chosen in latest.values() for field in chosen}
    rest = [each for each in fields if each.attribute not in latest and each.span not in spans]
    return sorted([*rest, *(field for chosen in latest.values() for field in chosen)], key=lambda each: each.position)


def _moves(new: Field, old: Field) -> bool:
    """Whether news can be about the older value: it quotes that, or extends it by a plausible time."""
    if not (isinstance(new.value, DateValue) and isinstance(old.value, DateValue)):
        return False
    days = (new.value.last_day - old.value.last_day).days
    return old.value.last_day in new.value.replaces or (bool(new.news) and 0 < days <= EXTENSION_DAYS)


def _is_dated_deadline(field: Field, dictionary: Dictionary) -> bool:
    return field.attribute in dictionary.deadline_keys and is_definite(field.value)


def _is_another_attributes(new: Field, fields: list[Field], dictionary: Dictionary) -> bool:
    """Whether a label gives that day to something that is no deadline. It outweighs a sentence with no subject."""
    others = {entry.key for entry in dictionary.entries if entry.role in (Role.MAIN, Role.ANY)}
    others.difference_update(dictionary.deadline_keys)
    return any(each.attribute in others and each.label and each.value and not _distance(each, new) for each in fields)


def _field_meant(new: Field, fields: list[Field], dictionary: Dictionary) -> Field | None:
    """The field that news is about. Vague words may mean any deadline."""
    own = [each for each in fields if each.attribute == new.attribute]
    keys = dictionary.deadline_keys if new.attribute in dictionary.deadline_keys else []
    deadlines = [each for each in fields if each.attribute in keys and is_definite(each.value)]
    same = [each for each in deadlines if (new.is_vague or not own) and not _distance(each, new)]
    moved = [each for each in deadlines if new.is_vague and _moves(new, each)]
    return min(same or moved or own, key=partial(_distance, new), default=None)


def _is_in_sentence(old: Field, new: Field, announced: Announcement) -> bool:
    """Whether the older value was read from the announcement itself, and is not an extension that it has missed."""
    is_later = _moves(replace(old, news=News.EXTENDED), new) and new.news is News.EXTENDED
    return bool(old.span and old.span.overlaps(announced.sentence)) and not is_later


def _distance(one: Field, other: Field) -> float:
    return one.value.distance(other.value) if one.value else 0


def _after_message(new: Field, old: Field) -> Field:
    """The field as it stands once a later message has given `new`.

    Whoever forwards a call may set an earlier date of their own, but only its organisers give more time.
    """
    if not new.value or isinstance(new.value, Approximate):
        return old
    if new.value.agrees(old.value):
        return replace(old, said=new.said, news=new.news) if new.news is News.CHANGED else old
    is_deadline = isinstance(new.value, DateValue) and new.confidence >= DOUBT_BELOW and not new.value.end
    extension = replace(new, news=News.EXTENDED)
    gives_time = _moves(extension, old)
    if is_deadline and gives_time and not new.news:
        new = extension
    is_plain = new.origin == Origin.LABEL and new.confidence >= DOUBT_BELOW and not new.news
    is_own_date = new.is_vague and isinstance(old.value, DateValue) and not gives_time
    is_newer = (is_plain and not is_own_date) or new.news is News.CHANGED or _moves(new, old)
    return _replacing(new, old) if is_newer else old


def _replacing(new: Field, old: Field) -> Field:
    """The new field, with the older one's label, round and former days."""
    value = new.value
    if isinstance(value, DateValue) and isinstance(old.value, DateValue) and new.news:
        former = {*value.replaces, *old.value.replaces, *[old.value.last_day] * _moves(new, old)} - {value.last_day}
        value = replace(value, replaces=tuple(sorted(former)))
    new = replace(new, label=new.label or old.label, label_spans=[*new.label_spans, *old.label_spans])
    return replace(new, value=value, round=new.round or old.round, is_vague=new.is_vague and old.is_vague)


def _announced_field(
    announced: Announcement, name: str, reading: Reading, dictionary: Dictionary, context: DateContext
) -> Field | None:
    document, pair = reading.document, announced.pair
    subjects = [document.folded_of(span) for span in announced.subjects]
    kind = Kind.DATE if pair else Kind.PLACE
    entries = ((entry_named(text, kind, dictionary, reading.lowered), text) for text in subjects)
    entry, subject = next((each for each in entries if each[0]), (None, ""))
    if pair:
        headings = (document.folded_of(span) for span in pair.above[:3] if span.length < 80)
        if any(dictionary.side_for(text, Kind.DATE) and _is_track(text) for text in headings):
            return None
        if announced.news is News.EXTENDED and (not entry or entry.role == Role.HEADLINE):
            sentence = document.folded_of(announced.sentence)
            entry, subject = unnamed_deadline(subjects[0], sentence, document.title, dictionary), sentence
        if entry and entry.role == Role.MAIN and is_of_something_else(subject, read_name(name), dictionary):
            return None
        value = context.value(pair, None, is_event=bool(entry and entry.role == Role.HEADLINE))
        if value:
            periods = (period_of(old.mention.written, near=value.last_day) for old in announced.former)
            value = replace(value, replaces=tuple(sorted({*value.replaces, *(each[1] for each in periods if each)})))
    else:
        at_least = Certainty.REGION if entry else Certainty.QUALIFIED
        place = read_place(document.folded_of(announced.new), at_least=at_least)
        entry = entry or next(iter(dictionary.with_role(Role.HEADLINE, Kind.PLACE)), None)
        if not is_located(place):
            return None
    if not entry or entry.key not in dictionary.leading_keys:
        return None
    field = field_at(document, entry.key, announced.new, value=value if pair else place, origin=Origin.SENTENCE)
    field.news, field.is_vague = announced.news, is_vague(subject, field.attribute, dictionary)
    return field


def _is_track(heading: str) -> bool:
    return not (read_name(heading).has_edition or _NEWS_HEADING.search(heading))
