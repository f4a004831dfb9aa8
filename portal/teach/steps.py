"""What this package registers with the queue and the dictionary."""

from attrdict.signals import dictionary_editing
from portal.jobs.registry import register_step
from portal.store import rules
from portal.teach import growing, learning

register_step("learn", learning.learn_step)
register_step("grow", growing.grow_step)
dictionary_editing.connect(lambda theme, **_: rules.lock(theme), weak=False)
