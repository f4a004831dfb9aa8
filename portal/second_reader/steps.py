"""What this package registers with the queue and the store."""

from portal.jobs.registry import register_chore, register_step
from portal.second_reader import jobs, suggesting, weighing
from portal.store import claims, rules
from portal.store.signals import theme_updated

register_step(jobs.Read.step, jobs.read_step)
register_step(suggesting.STEP, suggesting.suggest_step)
register_chore(jobs.follow_all)
theme_updated.connect(jobs.follow_changes)
rules.dictionary_published.connect(jobs.follow_dictionary)
claims.revisers.append(weighing.with_answers)
