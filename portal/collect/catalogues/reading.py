"""Catalogue files to editions. Worker processes load it, so it uses no database."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from extraction.labels.dictionary import Dictionary
from extraction.values.dates import read_date
from extraction.values.places import is_located, read_place
from extraction.values.rounds import ROUND
from portal.collect.catalogues.timelines import ABSTRACT, NOTIFICATION, OTHER, PAPER, Stated, dated, with_attributes
from portal.collect.intake.packing import CATALOGUE_SUFFIXES
from portal.store.facts import GivenBy
from portal.store.reader import unpack_rules

MAX_FILES, MAX_UNPACKED_BYTES, MAX_NESTING = 5000, 20_000_000, 20
_TYPES = {
    "abstract": ABSTRACT,
    "paper": PAPER,
    "submission": PAPER,
    "notification": NOTIFICATION,
    "camera_ready": "camera_ready",
    "registration": "registration_deadline",
}
_PAPERS = re.compile(r"(?i)(?:full |main )?papers?\b")
_MAIN_TRACK = re.compile(r"(?i)\b(?:papers?|abstracts?|main|research|regular)\b")
_SUBMISSION = re.compile(r"(?i) submissions?\b.*")
_PLAIN_KEYS = {"abstract_deadline": ABSTRACT, "deadline": PAPER, "final_decision_date": NOTIFICATION}


@dataclass
class ListedEdition:
    origin: GivenBy
    series: str
    """Its id in its own catalogue."""
    title: str
    description: str
    year: int
    link: str
    subject: str
    ranks: list[str]
    values: list[Stated]

    @property
    def name(self) -> str:
        return f"{self.title} {self.year}" + (f": {self.description}" if self.description else "")

    def days(self, key: str) -> list[date]:
        return sorted(day for each in self.values if each.key == key and (day := each.day))


@dataclass
class ListedRate:
    title: str
    year: int
    rate: float
    accepted: int | None = None
    submitted: int | None = None


@dataclass
class Catalogue:
    editions: list[ListedEdition] = field(default_factory=list)
    rates: list[ListedRate] = field(default_factory=list)
    faults: list[tuple[str, str]] = field(default_factory=list)
    """The name of each file or series that could not be read, and the cause."""


def is_catalogue(body: bytes) -> bool:
    if body.startswith(b"PK\x03\x04"):
        return any(suffix.encode() in body for suffix in CATALOGUE_SUFFIXES) and b"[Content_Types].xml" not in body
    keys = b"(?:confs|accept_rates)", b"title", b"year", b"deadlines?"
    has_key = [bool(re.search(rb"(?m)^[ -]{0,4}%b ?:" % key, body)) for key in keys]
    return has_key[0] or all(has_key[1:])


def read_catalogue(name: str, body: bytes, packed_rules: str) -> Catalogue:
    catalogue, dictionary = Catalogue(), unpack_rules(packed_rules)[0]
    try:
        files = list(_unpacked(body)) if body.startswith(b"PK") else [(name, body)]
    except MemoryError:
        raise
    # A damaged archive fails in zipfile, in any decompressor, or at a seek.
    except Exception as error:
        return Catalogue(faults=[(name, str(error))])
    for file, text in files:
        entries = []
        with _noting_fault(catalogue, file):
            entries = _entries(text)
        # ccf-deadlines is published as one file, and one series' slip must not cost the others.
        for entry in entries:
            title = entry.get("title") if isinstance(entry, dict) and len(entries) > 1 else None
            with _noting_fault(catalogue, f"{file}: {title}" if title else file):
                if "accept_rates" in entry:
                    catalogue.rates += [_rate(entry["title"].strip(), each) for each in entry["accept_rates"] or ()]
                if "confs" in entry or "accept_rates" not in entry:
                    catalogue.editions += _editions(entry, dictionary)
    return catalogue


@contextmanager
def _noting_fault(catalogue: Catalogue, name: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        cause = f"no {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        if len(catalogue.faults) < MAX_FILES:
            catalogue.faults.append((name, cause))


def _unpacked(body: bytes) -> Iterator[tuple[str, bytes]]:
    """Yields an archive's catalogue files. A repository has other YAML too, such as its build's settings."""
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        wanted = [each for each in archive.infolist() if each.filename.lower().endswith(CATALOGUE_SUFFIXES)]
        if len(wanted) > MAX_FILES or sum(each.file_size for each in wanted) > MAX_UNPACKED_BYTES:
            limit = f"{MAX_FILES:,} files or {MAX_UNPACKED_BYTES // 1_000_000} MB"
            raise zipfile.BadZipFile(f"over {limit}, which is the limit")
        for each in wanted:
            is_hidden = re.search(r"(?:^|/)(?:\.\w|\._|__MACOSX)", each.filename)
            if not is_hidden and is_catalogue(text := archive.read(each)):
                yield each.filename, text


def _entries(text: bytes) -> list[dict[str, Any]]:
    """Returns the series or editions in one YAML file. Raises ValueError."""
    import yaml  # noqa: PLC0415 (slow to load)

    depth = 0
    try:
        for event in yaml.parse(text, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            # Nested aliases can make a small file stand for gigabytes; the real lists have none.
            if isinstance(event, yaml.AliasEvent) or depth > MAX_NESTING:
                raise ValueError("aliases and deep nesting are not supported")
        # This loader leaves every scalar as text, so that "NO" and dates are read as typed.
        data = yaml.load(text, yaml.CBaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(error) from None
    return data if isinstance(data, list) else [data]


def _editions(entry: dict[str, Any], dictionary: Dictionary) -> list[ListedEdition]:
    if "confs" in entry:
        return [_ccf_edition(entry, conf, dictionary) for conf in entry["confs"] or ()]
    return [_ai_edition(entry, dictionary)]


def _rate(title: str, row: dict[str, str]) -> ListedRate:
    """Returns the rate by its counts, or as it is given where those are missing or cannot be right."""
    counts = (row.get(name, "").replace(",", "") for name in ("accepted", "submitted"))
    accepted, submitted = (int(count) if count.isdecimal() and len(count) < 9 else 0 for count in counts)
    if 0 < accepted <= submitted:
        return ListedRate(title, _year(row), round(accepted / submitted, 4), accepted, submitted)
    if not 0 < (rate := float(row["rate"].replace(",", "."))) <= 1:
        raise ValueError(f"{rate} is not a rate")
    return ListedRate(title, _year(row), round(rate, 4))


def _ccf_edition(series: dict[str, Any], conf: dict[str, Any], dictionary: Dictionary) -> ListedEdition:
    title, area, year = series["title"].strip(), series.get("sub", "").strip(), _year(conf)
    description, ranks = series.get("description", "").strip(), series.get("rank") or {}
    dates = [
        dated(key, step[name], conf.get("timezone", ""), step.get("comment", ""), is_typed=key != PAPER)
        for step in conf.get("timeline") or ()
        for name, key in _PLAIN_KEYS.items()
        if step.get(name)
    ]
    ranks = ranks if isinstance(ranks, dict) else {"ccf": ranks}
    return ListedEdition(
        GivenBy.CCF_DEADLINES,
        # Two pairs of series share a title, in different areas.
        f"{GivenBy.CCF_DEADLINES}/{area}/{title}"[:190],
        title,
        description,
        year,
        conf.get("link", "").strip(),
        area[:60],
        _ranks(list(ranks.items())),
        [
            *with_attributes(dates, dictionary),
            *_meeting(conf.get("date", ""), [conf.get("place", "")], year, description),
        ],
    )


def _ai_edition(entry: dict[str, Any], dictionary: Dictionary) -> ListedEdition:
    title, year, zone = (entry.get("title") or entry["full_name"]).strip(), _year(entry), entry.get("timezone", "")
    dates = _typed_dates([step for step in entry.get("deadlines") or () if step.get("date")], zone) or [
        dated(key, entry[name], zone, "", is_typed=True) for name, key in _PLAIN_KEYS.items() if entry.get(name)
    ]
    description = entry.get("full_name", "").strip()
    topics = "\n".join([description, *(tag.replace("-", " ") for tag in entry.get("tags") or ())]).strip()
    town = ", ".join(filter(None, (entry.get("city"), entry.get("country"))))
    when = entry.get("date") or " to ".join(filter(None, (entry.get("start"), entry.get("end"))))
    return ListedEdition(
        GivenBy.AI_DEADLINES,
        f"{GivenBy.AI_DEADLINES}/{title}"[:190],
        title,
        description,
        year,
        entry.get("link", "").strip(),
        "AI",
        _ranks(re.findall(r"\b(\w++): *([\w*]+)", entry.get("rankings", ""))),
        [*with_attributes(dates, dictionary), *_meeting(when, [town, entry.get("venue", "")], year, topics)],
    )


def _typed_dates(steps: list[dict[str, str]], zone: str) -> list[Stated]:
    kinds = [step["type"].strip().replace("-", "_") for step in steps]
    labels = [step.get("label") or kind.replace("_", " ") for kind, step in zip(kinds, steps, strict=True)]
    has_papers = "paper" in kinds or any(
        kind == "submission" and _PAPERS.match(label) for kind, label in zip(kinds, labels, strict=True)
    )

    # Beside the papers' own deadline, a "submission" that names no papers is of something else, such as art.
    side_tracks = tuple(
        _SUBMISSION.sub("", label) or label
        for kind, label in zip(kinds, labels, strict=True)
        if kind == "submission" and has_papers and not (_MAIN_TRACK.search(label) or ROUND.search(label))
    )

    def stated(kind: str, label: str, step: dict[str, str]) -> Stated:
        key = NOTIFICATION if kind.endswith("notification") else _TYPES.get(kind, OTHER)
        # Only the label says what is submitted, and whether a paper or a person is registered.
        is_typed = kind not in ("submission", "registration")
        if label.startswith(side_tracks) and (key == NOTIFICATION or kind == "submission"):
            key, is_typed = OTHER, True
        elif kind == "submission" and "paper" in kinds:
            key = OTHER
        return dated(key, step["date"], step.get("timezone", zone), label, is_typed=is_typed)

    return list(map(stated, kinds, labels, steps))


def _year(entry: dict[str, Any]) -> int:
    if not 1900 < (year := int(entry["year"])) < 2200:
        raise ValueError(f"{year} is not a year")
    return year


def _ranks(pairs: list[tuple[str, str]]) -> list[str]:
    return [f"{body.upper()} {rank}"[:60] for body, rank in pairs if rank not in ("N", "")]


def _meeting(when: str, places: list[str], year: int, topics: str) -> list[Stated]:
    venues = [Stated("venue", text, read_place(text)) for text in places if text]
    return [
        *([Stated("event_dates", when, read_date(when, near=date(year, 7, 1)))] if when else []),
        *sorted(venues, key=lambda venue: not is_located(venue.value))[:1],
        *([Stated("topics", topics, None)] if topics else []),
    ]
