"""What this package registers with the queue and the dictionary."""

from django.db.models.signals import pre_save

from attrdict.models import Attribute
from attrdict.signals import dictionary_editing
from portal.jobs.registry import register_step
from portal.store import rules
from portal.teach import choices, growing, learning

register_step("learn", learning.learn_step)
register_step("grow", growing.grow_step)
dictionary_editing.connect(lambda theme, **_: rules.lock(theme), weak=False)
pre_save.connect(choices.fill_choices, sender=Attribute)
