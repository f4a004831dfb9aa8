import html
import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from attrdict.editing import ensure_attribute, save_edited
from attrdict.themes import open_theme
from extraction.page.markup import decode
from portal.collect.discovery.search import MAX_RESULTS
from portal.collect.ingest.loading import read_file
from portal.commands.base import PortalCommand
from portal.commands.console import add_theme_option, emit, run_with_progress, say
from portal.core.text import one_line
from portal.jobs.models import Task
from portal.teach.growing import start_growing
from portal.teach.models import GrownValue

_SHAPE = 'it must look like {"author": {"names": ["Author", "By"], "values": ["A. Writer", "B. Writer"]}}'


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help=f"JSON; {_SHAPE}")
        parser.add_argument(
            "--search", type=int, default=0, metavar="PAGES", help="also collect up to this many pages from the web"
        )
        add_theme_option(parser, may_start=True)

    def run(self, options: Namespace) -> int:
        try:
            seeds = _read_seeds(json.loads(decode(read_file(options.file))))
            if not 0 <= options.search <= MAX_RESULTS:
                raise ValueError(f"--search takes at most {MAX_RESULTS} pages")
        except (ValueError, RecursionError) as error:
            say(f"{options.file}: {error}")
            return 1
        theme, attributes = open_theme(options.theme), []
        for name, (names, values) in seeds.items():
            attribute = ensure_attribute(theme, name)
            attribute.names, attribute.seeds = "\n".join([attribute.names, *names]), "\n".join(values)
            attributes.append(attribute)
        save_edited(*attributes)
        job = start_growing(theme, attributes, accept=True, page_budget=options.search)
        run_with_progress(job)
        for name, attribute in zip(seeds, attributes, strict=True):
            for value in attribute.values.filter(state=GrownValue.State.ACCEPTED):
                emit({"attribute": name, "value": value.text, "confidence": value.confidence})
        return not job.tasks.filter(step="grow", state=Task.State.DONE).exists()


def _read_seeds(data: Any) -> dict[str, tuple[list[str], list[str]]]:
    """Returns each attribute's names and seed values. Raises ValueError."""

    def texts(items: Any) -> list[str]:
        items = [items] if isinstance(items, str) else items
        if not isinstance(items, list) or not all(isinstance(item, str | int | float) for item in items):
            raise ValueError(_SHAPE)
        return [one_line(html.unescape(str(item))) for item in items]

    if not (data and isinstance(data, dict) and all(k.strip() and isinstance(v, dict) for k, v in data.items())):
        raise ValueError(_SHAPE)
    return {
        one_line(name)[:100]: (texts(each.get("names", [])), texts(each.get("values"))) for name, each in data.items()
    }
