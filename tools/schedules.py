"""Invented schedules, which teach the scorer the terms of terms.toml in the usual layouts."""

import random
import tomllib
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

_LAYOUTS = (
    ("<ul>{}</ul>", "<li>{label}: {day}"),
    ("<p>{}</p>", "{label}: {day}<br>"),
    ("<table>{}</table>", "<tr><td>{label}<td>{day}"),
    ("<table>{}</table>", "<tr><td>{day}<td>{label}"),
    ("<dl>{}</dl>", "<dt>{label}<dd>{day}"),
    ("<ul>{}</ul>", "<li>{day} {label}"),
)


def schedules(language: str, count: int) -> Iterator[tuple[str, dict[str, list[Any]]]]:
    """Each page's markup and its right answers."""
    terms = tomllib.loads(Path(__file__).with_name("terms.toml").read_text("utf-8"))[language]
    for seed in range(count):
        yield _Schedule(language, terms, random.Random(seed)).page()


class _Schedule:
    def __init__(self, language: str, terms: dict[str, str], chance: random.Random) -> None:
        self.terms, self.chance, self.is_japanese = terms, chance, language == "ja"
        self.layout, self.has_year = chance.choice(_LAYOUTS), chance.random() < 0.7
        self.days = iter(date(2027, 2, 1) + timedelta(days=n) for n in sorted(chance.sample(range(0, 180, 2), 16)))
        self.right: dict[str, list[Any]] = {
            key: [] for key in ("abstract_deadline", "paper_deadline", "notification", "camera_ready")
        }
        self.rows: list[str] = []
        self.sentences: list[str] = []

    def page(self) -> tuple[str, dict[str, list[Any]]]:
        maybe, title = self._maybe, self._pick("title")
        top = self._news() if maybe(0.35) else ""
        top += f"<p>{self._pick('stamp')}: {self._written(next(self.days))}</p>" if maybe(0.3) else ""
        if maybe(0.08):
            top += f"<pre>Date: {date(2027, 1, 8):%a, %d %b %Y} 11:{self.chance.randrange(10, 58)}:21 +0100</pre>"
        self.chance.choices((self._fill, self._fill_rounds, self._fill_lecture, self._fill_freely), (50, 7, 4, 39))[0]()
        # A date in a sentence is not a deadline just because the page has no other.
        if "stray" in self.terms and maybe(0.25):
            self.sentences.append(f"<p>{self._pick('stray').format(self._day(''))}</p>")
        self._event()
        body = f"<h2>{self._pick('heading')}</h2>{self.layout[0].format(''.join(self.rows))}{''.join(self.sentences)}"
        if maybe(0.25):
            self.rows = []
            self._row(("投稿" if self.is_japanese else "Submission") + self._pick("due"))
            self._row(self._pick("notification"))
            track = f"<h2>{self._pick('track')}</h2>{self.layout[0].format(''.join(self.rows))}"
            body = body + track if maybe(0.8) or not self.right["paper_deadline"] else track + body
        prose = f"<p>{self.terms['prose'] * 4}</p>"
        return f"<title>{title}</title><h1>{title}</h1>{top + prose if maybe(0.5) else prose + top}{body}", self.right

    def _fill(self) -> None:
        maybe = self._maybe
        if maybe(0.3):
            self._row(self._pick("opening"))
        has_proposal = maybe(0.75 if self.is_japanese else 0.4)
        if has_proposal:
            self._deadline("abstract_deadline", "abstract_deadline")
        # A Japanese meeting often accepts a talk first, and asks for its manuscript afterwards.
        is_accepted_first = has_proposal and self.is_japanese and maybe(0.25)
        if is_accepted_first:
            self._row(self._pick("notification"), "notification")
        if self.is_japanese and maybe(0.3):
            self._deadline("summary", "paper_deadline" if has_proposal else "abstract_deadline")
        elif not has_proposal or maybe(0.7):
            self._deadline("paper_deadline", "paper_deadline")
            if not is_accepted_first and maybe(0.6):
                self._row(self._pick("notification"), "notification")
                if maybe(0.7):
                    self._deadline("camera_ready", "camera_ready")
        for _ in range(self.chance.randrange(3)):
            self._deadline("other_due", "")
        if maybe(0.5):
            self._row(self._pick("other"))

    def _fill_freely(self) -> None:
        """A call in an organiser's own words, where what the page asks for says which deadline it is."""
        maybe = self._maybe
        key, is_prose = "abstract_deadline" if maybe(0.7) else "paper_deadline", maybe(0.55)
        self.sentences.append(f"<p>{self._pick(f'asks_{key}')}</p>")
        steps = [("free_due" if maybe(0.4) else f"free_{key}", key)]
        if is_answered := maybe(0.75):
            steps.append(("free_notification", "notification"))
        if key == "abstract_deadline" and maybe(0.3):
            steps.append(("free_paper_deadline", "paper_deadline"))
        elif key == "paper_deadline" and is_answered:
            steps.append(("free_camera_ready", "camera_ready"))
        steps = [("free_opening", "")] * maybe(0.3) + steps + [("free_other", "")] * self.chance.randrange(3)
        for kind, right in steps:
            words = self.chance.choice([each for each in self.terms[kind].split("|") if ("{}" in each) == is_prose])
            if is_prose:
                self.sentences.append(f"<p>{words.format(self._day(right))}</p>")
            else:
                self._row(words, right)

    def _fill_lecture(self) -> None:
        """Nobody is asked to speak, so a bare deadline is for listeners."""
        self.sentences.append(f"<p>{self._pick('lecture')}</p>")
        self._row("申込" + self._pick("due") if self.is_japanese else "RSVP by")

    def _fill_rounds(self) -> None:
        """Rounds may overlap: the next one's papers are due before this one's notification."""
        numbers, keys = range(1, self.chance.randrange(3, 5)), ("paper_deadline", "notification")
        labels = dict(zip(keys, (self._pick(keys[0]) + self._pick("due"), self._pick(keys[1])), strict=True))
        names = [f"第{number}次" if self.is_japanese else f"Round {number}" for number in numbers]
        cells = (f"<tr><td>{labels[key]}{''.join(f'<td>{self._day(key)}' for _ in names)}" for key in keys)
        self.sentences.append(f"<table><tr><td><th>{'<th>'.join(names)}{''.join(cells)}</table>")

    def _event(self) -> None:
        first = date(2027, 9, self.chance.randrange(1, 25))
        last = first + timedelta(days=self.chance.randrange(3))
        days = self._written(first) + (f" - {self._written(last)}" if last > first else "")
        if self._maybe(0.3):
            self.sentences.insert(0, f"<p>{self._pick('free_event').format(days)}</p>")
        else:
            row = self.layout[1].format(label=self._pick("event_dates"), day=days)
            self.rows.insert(0 if self._maybe(0.3) else len(self.rows), row)
        self.right["event_dates"] = [(first, last)]

    def _deadline(self, subjects: str, key: str) -> None:
        subject = self._pick(subjects)
        if self._maybe(0.2):
            words = self._pick("sentence").format(
                subject=subject if self.is_japanese else subject.lower(), day=self._day(key)
            )
            self.sentences.append(f"<p>{words}</p>")
        elif self._maybe(0.15) and key != "camera_ready":
            days = f"{self._written(date(2027, 1, 12))} - {self._day(key)}"
            self.rows.append(self.layout[1].format(label=subject + self._pick("period"), day=days))
        else:
            self._row(subject + self._pick("due"), key)

    def _row(self, label: str, key: str = "") -> None:
        self.rows.append(self.layout[1].format(label=label, day=self._day(key)))

    def _day(self, key: str) -> str:
        day = next(self.days)
        self.right.get(key, []).append(day)
        return self._written(day)

    def _news(self) -> str:
        items = "".join(f"<li>{next(self.days):%Y/%m/%d} {self._pick('news')}" for _ in range(2))
        return f"<h2>{self._pick('news_heading')}</h2><ul>{items}</ul>"

    def _written(self, day: date) -> str:
        if self.is_japanese:
            return f"{'2027年' * self.has_year}{day.month}月{day.day}日({'月火水木金土日'[day.weekday()]})"
        return f"{day:%B} {day.day}{', 2027' * self.has_year}"

    def _pick(self, kind: str) -> str:
        return self.chance.choice(self.terms[kind].split("|"))

    def _maybe(self, share: float) -> bool:
        return self.chance.random() < share
