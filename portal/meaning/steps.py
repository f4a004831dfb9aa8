"""What this package registers with the queue."""

from portal.jobs.registry import register_chore, register_step
from portal.meaning import download, embedding, jobs
from portal.store.signals import theme_updated

register_step(jobs.DOWNLOAD, download.download_step)
register_step(embedding.EMBED, embedding.embed_step)
register_chore(jobs.follow_all)
theme_updated.connect(jobs.follow_changes)
