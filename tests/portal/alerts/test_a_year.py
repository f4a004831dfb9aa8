"""A seeded year of announcements, extensions, cancellations, removals and rejections, as one member sees it.

After each turn the table, the calendars, the plan's page and the news are held against a plain model.
MYPORTAL_TEST_EXAMPLES=20 asks for that many seeds.
"""

import io
import os
import re
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

import feedparser
import pytest
from django.contrib.auth.models import User
from django.test import Client
from icalendar import Calendar

from portal.accounts.models import Plan, SavedView
from portal.alerts import notices, reminders
from tests.support import call_page

SEEDS = range(int(os.environ.get("MYPORTAL_TEST_EXAMPLES", "0")) or 1)
YEAR, LEAD = timedelta(364), timedelta(10)
# Each series' paper deadlines of 2026.
SERIES = {
    "IceConf": [date(2026, 3, 20)],
    "FirnConf": [date(2026, 4, 17), date(2026, 9, 18)],
    "HailConf": [date(2026, 6, 12)],
    "SnowConf": [date(2026, 8, 7)],
    "RimeConf": [date(2026, 10, 16)],
}
# One is watched in every way, and the others mostly in one.
IN_VIEW, STARRED, PLANNED = ("IceConf", "HailConf"), ("IceConf", "SnowConf"), ("IceConf", "FirnConf", "RimeConf")


@dataclass(eq=False)
class Edition:
    series: str
    year: int
    rounds: list[tuple[date, date]]
    """Each one's abstract and paper deadline."""
    is_cancelled: bool = False
    is_removed: bool = False
    pk: int = 0

    @property
    def name(self):
        return f"{self.series} {self.year}"

    @property
    def days(self):
        return sorted(day for each in self.rounds for day in each)

    @property
    def estimates(self):
        lead = self.rounds[-1][1] - self.rounds[-1][0]
        return sorted((due + YEAR * n - lead, due + YEAR * n) for _, due in self.rounds for n in (1, 2))

    def page(self):
        rows = "".join(
            f"<tr><td>{label} deadline{f' (Round {number})' * (len(self.rounds) > 1)}<td>{day.day} {day:%B %Y}"
            for number, days in enumerate(self.rounds, 1)
            for label, day in zip(("Abstract", "Paper"), days, strict=True)
        )
        topics = ("Cold", "Water", "Glaciers" if self.series in IN_VIEW else "Clouds")
        page = call_page(self.name, None, topics=topics, held=f"20 December {self.year}")
        news = f"<p>{self.name} has been cancelled.</p>" * self.is_cancelled
        return page.replace("<table>", f"<table>{rows}").replace("</h1>", f"</h1>{news}")


@dataclass
class Try:
    """A step of the plan. With no round, it is for the edition's estimate nearest to `wanted`."""

    pk: int
    edition: Edition
    round: int | None
    wanted: date
    state: str = "planned"

    @property
    def days(self):
        if self.round is None:
            return min(self.edition.estimates, key=lambda each: abs(each[1] - self.wanted))
        return self.edition.rounds[self.round]


def in_words(day):
    return f"{day.day} {day:%b %Y}".replace("Sep", "Sept")


class Year:
    def __init__(self, seed, site, collect, work, time_is, curator):
        self.random, self.site, self.collect, self.work, self.time_is = Random(seed), site, collect, work, time_is
        self.curator, self.member, self.user = curator, Client(), User.objects.create_user("member")
        self.today, self.editions, self.tries, self.stars = date(2027, 1, 10), [], [], set()
        self.expected, self.read, self.published, self.happened = [], set(), {}, Counter()
        self.clients = {self.member: self.user, self.curator: User.objects.get(username="curator")}

    def begin(self):
        for series, dues in SERIES.items():
            for year, shift in ((2025, -YEAR), (2026, timedelta())):
                self.editions.append(Edition(series, year, [(due + shift - LEAD, due + shift) for due in dues]))
        self.member.force_login(self.user)
        self.publish(*self.editions)
        view = {"path": "/themes/cfp/", "query": "q=glaciers", "name": "Mine", "with_estimates": "on"}
        self.member.post("/watching/save/", view)
        for edition in map(self.latest, STARRED):
            self.member.post(f"/records/{edition.pk}/star/", {"starred": "yes"})
            self.stars.add(edition)
        for edition in map(self.latest, PLANNED):
            self.member.post("/plans/", {"record": edition.pk, "like": "Cold water in glaciers and clouds"})
            self.tries.append(Try(Plan.objects.get().steps.latest("pk").pk, edition, None, edition.estimates[0][1]))
        self.plan, self.view = Plan.objects.get(), SavedView.objects.get()

    # The truth

    def listed(self, series=None):
        return [each for each in self.editions if not each.is_removed and series in (None, each.series)]

    def latest(self, series):
        return self.listed(series)[-1]

    def open_calls(self):
        return [each for each in self.listed() if not each.is_cancelled and each.days[-1] >= self.today]

    def estimate(self, series):
        """The one that tables and calendars show."""
        if not any(each.series == series for each in self.open_calls()):
            return next(each for each in self.latest(series).estimates if each[0] >= self.today)
        return None

    def enterable(self, series):
        """Each chance's edition, round and paper deadline, in order."""
        latest = self.latest(series)
        real = [(e, n, days) for e in self.listed(series) if not e.is_cancelled for n, days in enumerate(e.rounds)]
        chances = [*real, *((latest, None, days) for days in latest.estimates)]
        return [(edition, number, due) for edition, number, (first, due) in chances if first >= self.today]

    def expect(self, edition, *words):
        is_planned = any(each.edition is edition and each.state != "rejected" for each in self.tries)
        if edition.series in IN_VIEW or edition in self.stars or is_planned:
            self.expected.append((edition.name, words))

    # What happens

    def publish(self, *editions):
        urls = {self.site.serve(f"/{each.series.lower()}/{each.year}/", each.page()): each for each in editions}
        for record in self.collect(*urls).theme.records.filter(source__in=urls):
            urls[record.source].pk = record.pk

    def turn(self):
        self.today += timedelta(self.random.randint(5, 19))
        self.time_is(self.today.year, self.today.month, self.today.day, 12)
        for client, user in self.clients.items():
            client.force_login(user)
        for series in SERIES:
            last = [each for each in self.editions if each.series == series][-1]
            if (last.estimates[0][0] - self.today).days < self.random.randint(45, 110):
                yield self.announce(last)
        for each in self.tries:
            is_real = each.round is not None and not (each.edition.is_cancelled or each.edition.is_removed)
            if each.state == "submitted" and (self.today - each.days[1]).days > 20:
                yield self.reject(each)
            elif each.state == "planned" and is_real and each.days[1] < self.today:
                self.mark(each, "submitted")
        calls, luck = self.open_calls(), self.random.random()
        if calls and luck < 0.6:
            # Each of the rare ones comes by the summer at the latest.
            rare = [each for each in (self.cancel, self.remove) if not self.happened[each.__name__]]
            is_time = rare and (luck < 0.1 or self.today.month > 5)
            yield (self.random.choice(rare) if is_time else self.extend)(self.random.choice(calls))
        yield "wait"

    def announce(self, last):
        shift = YEAR + timedelta(self.random.randint(-14, 14))
        new = Edition(last.series, last.year + 1, [(due + shift - LEAD, due + shift) for _, due in last.rounds])
        self.editions.append(new)
        self.stars = {new if each.series == new.series else each for each in self.stars}
        for each in self.tries:
            if each.edition.series == new.series and each.round is None and not each.edition.is_removed:
                each.edition, each.round, _ = min(self.enterable(new.series), key=lambda c: abs(c[2] - each.wanted))
        self.publish(new)
        self.expect(new, *map(in_words, new.days))
        return "announce"

    def extend(self, edition):
        number = self.random.choice([n for n, (_, due) in enumerate(edition.rounds) if due >= self.today])
        old, more = edition.rounds[number], timedelta(self.random.randint(2, 9))
        new = edition.rounds[number] = (old[0] + more * (old[0] >= self.today), old[1] + more)
        self.publish(edition)
        moved = [(was, now) for was, now in zip(old, new, strict=True) if was != now]
        self.expect(edition, *(f"{in_words(now)} (extended from {in_words(was)})" for was, now in moved))
        return "extend"

    def cancel(self, edition):
        edition.is_cancelled = True
        self.publish(edition)
        self.expect(edition, "Cancelled")
        return "cancel"

    def remove(self, edition):
        edition.is_removed = True
        self.curator.post(f"/records/{edition.pk}/remove/")
        self.work()
        is_planned = any(each.edition is edition and each.state != "rejected" for each in self.tries)
        self.expect(edition, "No longer in" if edition.series in IN_VIEW and not is_planned else "It was removed")
        return "remove"

    def mark(self, step, state):
        step.state = state
        self.member.post(f"/plans/{self.plan.pk}/steps/{step.pk}/", {"state": state})

    def reject(self, step):
        self.mark(step, "rejected")
        for each in self.tries:
            is_later = each.state == "planned" and each.days[1] > step.days[1] and not each.edition.is_removed
            if is_later and (each.days[0] < self.today or (each.edition.is_cancelled and each.round is not None)):
                each.edition, each.round, each.wanted = self.enterable(each.edition.series)[0]
        return "reject"

    # What the member sees

    def rows(self, query):
        return self.member.get(f"/?format=json&rows=all&{query}").json()["rows"]

    def check_table(self):
        def days(row):
            return sorted(each["value"]["start"] for each in row["fields"] if each["attribute"].endswith("_deadline"))

        assert {row["name"]: (days(row), bool(row["called_off"])) for row in self.rows("state=all")} == {
            each.name: (list(map(str, each.days)), each.is_cancelled) for each in self.listed()
        }
        coming = {each.name: min(day for day in each.days if day >= self.today) for each in self.open_calls()}
        names = [row["name"] for row in self.rows("state=open")]
        assert (sorted(names), [coming.get(name) for name in names]) == (sorted(coming), sorted(coming.values()))
        shown = {row["name"]: row["estimate"] for row in self.rows("state=estimated")}
        assert {name: (each["first"], each["start"]) for name, each in shown.items()} == {
            self.latest(series).name: tuple(map(str, days)) for series in SERIES if (days := self.estimate(series))
        }

    def deadlines_in(self, address):
        """Each as its name, its day and its status. An event that has moved must say that it is newer."""
        events = Calendar.from_ical(Client().get(address).getvalue()).walk("VEVENT")
        assert len({event["uid"] for event in events}) == len(events)
        found = []
        for event in (each for each in events if "deadline" in each["summary"]):
            day, sequence = event["dtstart"].dt, event["sequence"]
            former_day, former_sequence = self.published.get((address, event["uid"]), (day, sequence))
            assert day == former_day or sequence > former_sequence, event["summary"]
            self.published[address, event["uid"]] = day, sequence
            found.append((re.search(r"\w+Conf( \d+)?", event["summary"])[0], day, str(event.get("status", ""))))
        return sorted(found)

    def check_calendar(self):
        events = [
            (each.name, day, "CANCELLED" * each.is_cancelled)
            for series in IN_VIEW
            for each in self.listed(series)
            for day in each.days
            if (self.today - day).days <= 90
        ]
        events += [(series, day, "TENTATIVE") for series in IN_VIEW for day in self.estimate(series) or ()]
        assert self.deadlines_in(f"/feeds/{self.view.token}/view.ics") == sorted(events)

    def check_plan(self):
        in_play = [each for each in self.tries if each.state != "rejected" and not each.edition.is_removed]
        assert self.deadlines_in(f"/feeds/{self.plan.token}/plan.ics") == sorted(
            (each.edition.series, day, "TENTATIVE")
            if each.round is None
            else (each.edition.name, day, "CANCELLED" * each.edition.is_cancelled)
            for each in in_play
            for day in each.days
        )
        page = self.member.get(f"/plans/{self.plan.pk}/").text
        cards = {int(re.search(r"/steps/(\d+)/", card)[1]): card for card in page.split('<li class="card')[1:]}
        for each in in_play:
            assert in_words(each.days[1]) in re.search(r"Submit by <strong>(.*?)</strong>", cards[each.pk], re.S)[1]
        for each in self.tries:
            rounds = re.findall(r'<option value="[^"]+">\D*(\d+ \w+ \d+)', cards[each.pk])
            assert set(rounds) <= {in_words(due) for _, _, due in self.enterable(each.edition.series)}
            self.happened["offer a round"] += len(rounds)
        venues = re.findall(r'name="record" value="(\d+)".*?name="due" value="([\d-]+)"', page, re.S)
        assert set(venues) <= {(str(e.pk), str(due)) for series in SERIES for e, _, due in self.enterable(series)}
        self.happened["offer a venue"] += len(venues)

    def check_news(self):
        for _ in range(2):
            notices.tell_of_time()
            reminders.remind()
        feed = feedparser.parse(io.BytesIO(Client().get(f"/feeds/{self.user.profile.news_token}/news.atom").content))
        fresh = [entry.title for entry in feed.entries if entry.id not in self.read]
        self.read |= {entry.id for entry in feed.entries}
        near = [(e.name, day) for e in self.open_calls() for day in e.days if 0 <= (day - self.today).days <= 7]
        for title in (each for each in fresh if ": Due soon" in each):
            assert fresh.count(title) == 1
            assert any(title.startswith(name) and title.endswith(f" {in_words(day)}") for name, day in near)
        news = [each for each in fresh if ": Due soon" not in each]
        assert [each.partition(":")[0] for each in news] == [name for name, _ in self.expected], news
        for title, (_, words) in zip(news, self.expected, strict=True):
            assert [title.count(f" {each}") for each in words] == [1] * len(words), title
        self.expected = []


@pytest.mark.parametrize("seed", SEEDS)
def test_table_calendar_plan_and_news_agree_for_a_year(seed, site, collect, work, time_is, client, curator):
    year = Year(seed, site, collect, work, time_is, client)
    year.begin()
    while year.today < date(2028, 1, 10):
        for event in year.turn():
            print(year.today, event, year.expected)
            year.happened[event] += 1
            year.check_table()
            year.check_calendar()
            year.check_plan()
            year.check_news()
    # The usual run must not pass for want of events.
    if seed == 0:
        kinds = {"announce", "extend", "cancel", "remove", "reject", "offer a round", "offer a venue"}
        assert kinds <= set(+year.happened)
