"""The files that a path on the command line stands for, and which site each is of."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_CALL_SUFFIXES = (*PAGE_SUFFIXES, ".txt", ".eml", ".pdf", ".docx")
# Formats with a signature of their own need no entry.
_MEDIA_TYPES = {
    ".txt": "text/plain",
    ".text": "text/plain",
    ".md": "text/plain",
    ".eml": "message/rfc822",
    ".csv": "text/csv",
    ".tsv": "text/csv",
}


class SourceFile(NamedTuple):
    path: str
    folder: str
    """Stylesheets are read from under here only."""
    site_folder: str
    site: str


def files_under(given: Path) -> Iterator[SourceFile]:
    """Each sub-folder is one site; files directly in the folder are unrelated pages."""
    given = given.resolve()
    if not given.is_dir():
        yield SourceFile(str(given), str(given.parent), str(given.parent), str(given))
        return
    for path in sorted(given.rglob("*")):
        parts = path.relative_to(given).parts
        # Browsers put a saved page's frames and adverts in "<name>_files".
        is_attachment = any(part.endswith("_files") or part.startswith(".") for part in parts)
        if path.suffix.lower() in _CALL_SUFFIXES and not is_attachment and path.is_file():
            site_folder = given / parts[0] if len(parts) > 1 else given
            yield SourceFile(str(path), str(given), str(site_folder), str(site_folder if len(parts) > 1 else path))


def first_name(name: str) -> str:
    """The file's name without what a browser or a file manager adds to a second copy, as in "calls (1).xlsx"."""
    return re.sub(r"(?i)(?: ?\(\d{1,2}\)|(?: -)? (?:copy|コピー)(?: \d)?|のコピー){1,5}(?=\.\w+$)", "", name)


def media_type_of(name: str) -> str:
    return _MEDIA_TYPES.get(Path(name).suffix.lower(), "text/html")
