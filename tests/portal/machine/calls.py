"""Tiny calls, a catalogue row, and the ways in which they change."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

TOWNS = ("Kobe, Japan", "Lisbon, Portugal")


@dataclass(frozen=True)
class Call:
    series: str
    due: date
    town: str
    hall: str = ""
    year: int = 2027
    abstract: date | None = None
    hour: int | None = None
    is_japanese: bool = False
    is_undecided: bool = False
    is_lost: bool = False
    has_second_round: bool = False
    is_cancelled: bool = False
    is_other_page: bool = False

    def changed(self, how):
        return replace(self, **CHANGES[how](self))

    def day(self, day):
        return f"{day.year}年{day.month}月{day.day}日" if self.is_japanese else in_english(day)

    @property
    def deadline(self):
        if self.is_undecided:
            return "未定" if self.is_japanese else "TBA"
        return self.day(self.due) + (f" {self.hour}:30 JST" if self.hour else "")

    @property
    def html(self):
        if self.is_other_page:
            return "<title>Department of Soil</title><h1>Department of Soil</h1><p>Welcome to our staff and students."
        name, rows = self._japanese() if self.is_japanese else self._english()
        cancelled = f"{name}は中止となりました。" if self.is_japanese else f"{name} has been cancelled."
        return (
            f"<!doctype html><meta charset=utf-8><title>{name}</title><h1>{name}</h1>"
            + (f"<p><b>{cancelled}</b></p>" if self.is_cancelled else "")
            + "".join(f"<p><b>{label}:</b> {value}</p>" for label, value in rows if value)
            + f"<div><p class=where>We meet in <i>{self.hall}</i> at noon.</p></div>"
        )

    @property
    def yaml(self):
        days = [] if self.is_lost else [self.due, self.due + timedelta(days=60)][: 1 + self.has_second_round]
        written = ["TBD" if self.is_undecided else f"{day} {self.hour or 23}:30:00" for day in days]
        timeline = ", ".join(f"{{deadline: '{each}'}}" for each in written)
        return (
            f"- title: {self.series}\n  sub: DB\n  confs:\n    - year: {self.year}\n      timeline: [{timeline}]\n"
            f"      timezone: UTC+9\n      date: Oct 14-16\n      place: {self.town}\n"
        )

    def _deadlines(self, plain, first, second):
        if self.is_lost:
            return []
        later = self.day(self.due + timedelta(days=60))
        return [(first, self.deadline), (second, later)] if self.has_second_round else [(plain, self.deadline)]

    def _english(self):
        return f"{self.series} {self.year}", [
            ("Venue", self.town),
            ("Abstract deadline", self.abstract and self.day(self.abstract)),
            *self._deadlines("Paper deadline", "Round 1 paper deadline", "Round 2 paper deadline"),
            ("Poster deadline", self.abstract and f"2 August {self.year}"),
            ("Conference dates", f"14-16 October {self.year}"),
            ("Registration fee", "300 EUR"),
            ("Lantern walk", f"13 October {self.year}"),
        ]

    def _japanese(self):
        return f"第{self.year - 2015}回 {self.series}", [
            ("開催日", f"{self.year}年11月20日"),
            ("会場", "神戸市" if self.town == TOWNS[0] else "札幌市"),
            *self._deadlines("原稿締切", "第1次原稿締切", "第2次原稿締切"),
        ]


def in_english(day):
    return f"{day.day} {day:%B %Y}"


def _next_year(call):
    days = {name: day + timedelta(days=365) for name in ("due", "abstract") if (day := getattr(call, name))}
    return days | {"year": call.year + 1, "is_cancelled": False, "is_other_page": False}


# The second time, most of them take themselves back.
CHANGES = {
    "extension": lambda call: {"due": call.due + timedelta(days=7), "is_undecided": False, "is_lost": False},
    "time": lambda call: {"hour": 17 if call.hour == 12 else 12},
    "undecided": lambda call: {"is_undecided": not call.is_undecided},
    "no deadline": lambda call: {"is_lost": not call.is_lost},
    "town": lambda call: {"town": TOWNS[call.town == TOWNS[0]]},
    "second round": lambda call: {"has_second_round": not call.has_second_round},
    "cancelled": lambda call: {"is_cancelled": not call.is_cancelled},
    "another page": lambda call: {"is_other_page": not call.is_other_page},
    "new edition": _next_year,
}

CALLS = {
    "map": Call("MapConf", date(2027, 5, 11), TOWNS[0], "Aspen Hall", abstract=date(2027, 4, 20)),
    "geo": Call("GeoSym", date(2027, 3, 5), TOWNS[1], "Birch Hall"),
    "chizu": Call("地図研究会", date(2027, 6, 8), TOWNS[0], "Cedar Hall", is_japanese=True),
    "net": Call("NetDays", date(2027, 1, 6), TOWNS[0], "Elm Hall"),
    "row": Call("ATLAS", date(2027, 3, 8), TOWNS[1]),
}

# The mails of one call as they were sent, each with the paper deadline that holds after it.
_CALL = "Tides 2027\n1-2 July 2027, Oslo, Norway\n\nPaper deadline: {} March 2027\nNotification: 3 May 2027"
_MAILS = [
    ("CFP: Tides 2027", _CALL.format(12), 12),
    ("Reminder: Tides 2027", _CALL.format(12), 12),
    ("Tides 2027: deadline extended", "The paper deadline is extended to 26 March 2027.", 26),
    ("Last call: Tides 2027", _CALL.format(26), 26),
    ("Correction: Tides 2027", "The paper deadline is 19 March 2027, not 26 March.", 19),
]
MAILS = [
    (
        f"From: chair@tides.example\nDate: {day} Dec 2026 09:00:00 +0000\nSubject: {subject}\n\n{body}",
        date(2027, 3, due),
    )
    for day, (subject, body, due) in enumerate(_MAILS, 1)
]
