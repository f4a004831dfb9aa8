"""A restore, as calendar programs and feed readers see it."""

import sqlite3
from contextlib import closing
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from icalendar import Calendar

from tests.processes import Portal
from tests.support import call_page

pytestmark = pytest.mark.own_portal

SUBSCRIBE = """theme = Theme.objects.get(name='cfp')
for name in {names}:
    user = User.objects.create_user(name)
    Profile.objects.create(user=user)
    SavedView.objects.create(user=user, theme=theme, name='All', path='/themes/cfp/', query='state=all')
    Plan.objects.create(user=user, theme=theme, title='A paper')
"""
REVOKE = """from portal.accounts.models import new_token
for model, column in ((SavedView, 'token'), (Plan, 'token'), (Profile, 'news_token')):
    model.objects.filter(user__username='revokes').update(**{column: new_token()})
"""
ADDRESSES = """print(json.dumps({view.user.username: [
    f'/feeds/{view.token}/view.ics',
    f'/feeds/{view.user.plan_set.get().token}/plan.ics',
    f'/feeds/{view.user.profile.news_token}/news.atom',
] for view in SavedView.objects.all()}))"""


def statuses(portal, paths):
    def status(path):
        try:
            return urlopen(portal.url + path).status
        except HTTPError as error:
            return error.code

    return set(map(status, paths))


def deadline_at(portal, path):
    """Its day of the month, and its SEQUENCE."""
    events = Calendar.from_ical(urlopen(portal.url + path).read()).walk("vevent")
    (event,) = (event for event in events if "paper_deadline" in event["uid"])
    return event["dtstart"].dt.day, event["sequence"]


def publish(portal, site, day):
    portal.run("collect", site.serve("/a/", call_page(due=f"{day} March 2037", held="14-16 October 2037")))


@pytest.fixture(params=["sqlite", "postgresql"])
def either(request, portal):
    if request.param == "postgresql":
        portal.environment["MYPORTAL_DATABASE_URL"] = request.getfixturevalue("postgresql").new_database()
        portal.python("Milestone.objects.create(name='sample offered')")
    return portal


def test_revoked_addresses_stay_dead_and_sequence_rises(either, site, tmp_path):
    publish(either, site, 5)
    old = either.python(SUBSCRIBE.format(names=["keeps", "revokes", "disabled", "deleted"]) + ADDRESSES)
    either.run("backup", tmp_path / "b.zip")
    publish(either, site, 19)
    new = either.python(
        REVOKE
        + SUBSCRIBE.format(names=["later"])
        + "User.objects.filter(username='disabled').update(is_active=False)\n"
        + "User.objects.filter(username='deleted').delete()\n"
        + ADDRESSES
    )
    either.serve("--no-worker")
    seen = [deadline_at(either, old["keeps"][0])]
    for is_undone in (False, True):
        either.run("restore", min((either.home / "backups").iterdir()) if is_undone else tmp_path / "b.zip")
        assert statuses(either, old["revokes"] + old["disabled"] + old["deleted"]) == {404}
        assert statuses(either, old["keeps"] + new["revokes"]) == {200}
        assert statuses(either, new["later"]) == {200 if is_undone else 404}
        seen.append(deadline_at(either, old["keeps"][0]))
    publish(either, site, 26)
    days, sequences = zip(*seen, deadline_at(either, old["keeps"][0]), strict=True)
    assert days == (19, 5, 19, 26)
    assert list(sequences) == sorted(set(sequences))


def test_a_new_folder_keeps_the_backups_addresses_and_passes_the_lost_sequence(portal, site, tmp_path):
    publish(portal, site, 5)
    paths = portal.python(SUBSCRIBE.format(names=["keeps"]) + ADDRESSES)["keeps"]
    portal.run("backup", tmp_path / "b.zip")
    publish(portal, site, 19)
    portal.serve("--no-worker")
    with Portal(tmp_path / "new") as moved:
        moved.run("invite")
        moved.run("restore", tmp_path / "b.zip")
        moved.serve("--no-worker")
        assert statuses(moved, paths) == {200}
        assert deadline_at(moved, paths[0])[1] > deadline_at(portal, paths[0])[1]


@pytest.mark.parametrize(("table", "is_readable"), [("lab_star", True), ("lab_savedview", False)])
def test_a_damaged_database_revives_no_address(portal, tmp_path, table, is_readable):
    old = portal.python(SUBSCRIBE.format(names=["keeps", "revokes"]) + ADDRESSES)
    portal.run("backup", tmp_path / "b.zip")
    portal.python(REVOKE)
    with closing(sqlite3.connect(portal.home / "portal.sqlite3")) as database:
        database.execute(f"DROP TABLE {table}")
    assert ("has a new one" in portal.run("restore", tmp_path / "b.zip").stderr) is not is_readable
    portal.serve("--no-worker")
    assert statuses(portal, old["revokes"]) == {404}
    assert statuses(portal, old["keeps"]) == {200 if is_readable else 404}
