"""What this package registers with the queue."""

from attrdict.signals import dictionary_edited
from portal.collect import collecting
from portal.collect.catalogues import importing
from portal.collect.discovery import following, next_editions, search
from portal.collect.ingest import copies
from portal.collect.lists import feeds, rows
from portal.collect.upkeep import freshness, geocoding, pruning, updating
from portal.jobs.registry import register_chore, register_step
from portal.ranking import segment_files

register_step("url", collecting.collect_url, fetches=True)
# A server never reads its own disk for a task.
register_step("file", collecting.collect_file, is_local=True)
register_step("upload", collecting.collect_upload)
register_step("row", rows.row_step)
register_step("picked rows", rows.picked_rows_step)
register_step("check", collecting.check_again, fetches=True)
register_step("follow", following.follow_link, fetches=True)
register_step("sift", following.sift)
register_step("look", following.look_again)
register_step("use copy", copies.use_copy_step)
register_step("search", search.search_step)
register_step("import", collecting.import_list)
register_step("feed", feeds.check_feed, fetches=True)
register_step("catalogues", importing.refresh_step)
register_step("next edition", next_editions.seek_step, fetches=True)
register_step("rebuild", updating.rebuild_step)
register_step("update", updating.update_step, is_closing=True)
register_chore(importing.queue_due_refreshes)
register_chore(freshness.queue_due_checks)
register_chore(geocoding.geocode_the_rest)
register_chore(pruning.prune_daily)
register_chore(segment_files.remove_unused)
dictionary_edited.connect(updating.publish_edited_dictionary)
