"""What this package registers with the queue."""

from portal.alerts import mail, notices, plans, reminders
from portal.jobs.registry import register_chore
from portal.store.signals import correction_overtaken, edition_announced, theme_updated

register_chore(notices.tell_of_time)
register_chore(reminders.remind)
register_chore(mail.send_pending)
edition_announced.connect(notices.tell_of_edition)
theme_updated.connect(plans.follow_plans)
theme_updated.connect(notices.tell_watchers)
correction_overtaken.connect(notices.tell_corrector)
