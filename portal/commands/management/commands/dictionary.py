from argparse import ArgumentParser, Namespace
from pathlib import Path

from attrdict.entries import entries_of
from attrdict.exchange import DictionaryFileError, import_csv
from attrdict.models import Attribute
from attrdict.themes import known_theme, open_theme
from attrdict.weights import paper_lists
from portal.collect.ingest.loading import read_file
from portal.commands.base import PortalCommand
from portal.commands.console import add_theme_option, emit, is_up_to_date, run_with_progress, say
from portal.jobs.models import Job
from portal.jobs.queue import start_job
from portal.store.models import Contents, Record


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument(
            "--method", choices=["labels", "paper"], default="labels", help="paper: the paper's two lists of nouns"
        )
        choice.add_argument("--rebuild", action="store_true", help="learn it again from the stored pages first")
        choice.add_argument("--import", dest="file", type=Path, help="add and update attributes from a CSV file first")
        add_theme_option(parser)

    def run(self, options: Namespace) -> int:
        theme = (open_theme if options.file or options.rebuild else known_theme)(options.theme)
        if options.method == "paper":
            contents = Contents.objects.filter(page__theme=theme, page__record__status=Record.Status.LISTED)
            for name, words in paper_lists(contents.values_list("words", flat=True).iterator()).items():
                for word, weight in words:
                    emit({"list": name, "attribute": word, "weight": round(weight, 4)})
            return 0
        try:
            if options.file:
                say(f"Attributes added or changed: {import_csv(theme, read_file(options.file))}.")
        except DictionaryFileError as error:
            say(f"{options.file}: {error}")
            return 1
        if options.file or options.rebuild:
            job = start_job(theme, Job.Kind.UPDATE, [], rebuild=options.rebuild)
            run_with_progress(job)
            if not is_up_to_date(job):
                return 1
        attributes = list(theme.attributes.all())
        entries = {entry.key: entry for entry in entries_of(attributes)}
        for attribute in attributes:
            if attribute.enabled and attribute.key in entries:
                emit(_attribute_json(attribute, entries[attribute.key].names))
        return 0


def _attribute_json(attribute: Attribute, names: tuple[str, ...]) -> dict[str, object]:
    details = {"title": attribute.title, "pages": attribute.page_count, "examples": attribute.examples}
    return {"attribute": attribute.key, "names": names, "kind": attribute.kind, "weight": attribute.weight} | details
