import pytest
from django.contrib.auth.models import User
from django.test import Client

from portal.accounts.models import Notice
from portal.alerts import reminders
from tests.processes import wait_for
from tests.support import call_page

SCRIPT = """<title>MapConf 2027</title><div id=app></div><script>app.innerHTML = '<h1>MapConf 2027</h1><p>Paper deadline: '
+ new Date('2027-03-15T17:00-07:00').toLocaleDateString('en-GB', {dateStyle: 'long'})</script>"""


def test_a_pages_scripts_run_in_the_machines_zone(site, portal, chromium_path):
    portal.environment |= {"MYPORTAL_BROWSER": chromium_path, "TZ": "America/Los_Angeles"}
    assert "2027-03-15" in portal.run("extract", site.serve("/", SCRIPT)).stdout


def test_the_users_browser_starts_in_the_machines_zone(portal, tmp_path):
    browser, seen = tmp_path / "browser", tmp_path / "zone"
    browser.write_text(f'#!/bin/sh\necho "$TZ" > {seen}\n')
    browser.chmod(0o700)
    portal.environment |= {"BROWSER": str(browser), "TZ": "Asia/Tokyo"}
    portal.start("serve", "--port", 0)
    assert wait_for(lambda: seen.exists() and seen.read_text()) == "Asia/Tokyo\n"


@pytest.mark.parametrize(
    ("zone", "now", "is_open"),
    [("Asia%2FTokyo", (2027, 3, 5, 18), False), ("America%2FLos_Angeles", (2027, 3, 6, 3), True)],
)
def test_reminders_and_feeds_keep_the_zone_of_the_last_browser(call, time_is, zone, now, is_open):
    record, member = call(call_page()), Client()
    member.force_login(user := User.objects.create_user("member"))
    member.cookies["myportal_zone"] = zone
    member.post(f"/records/{record.pk}/star/", {"starred": "yes"})
    time_is(*now)
    member.post("/watching/save/", {"path": "/themes/cfp/"})
    reminders.remind()
    feed = Client().get(f"/feeds/{user.savedview_set.get().token}/view.atom").text
    assert (Notice.objects.filter(kind="reminder").exists(), "MapConf" in feed) == (is_open, is_open)
