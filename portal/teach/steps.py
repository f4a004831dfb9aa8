"""What this package registers with the queue."""

from portal.jobs.registry import register_step
from portal.teach import growing, learning

register_step("learn", learning.learn_step)
register_step("grow", growing.grow_step)
