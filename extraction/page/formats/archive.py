"""The zip archive of an office file, within a limit on what it unpacks to."""

import re
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from extraction.page.formats import Refusal, RefusedError

# The .bin files are the sheets of an .xlsb.
_TEXT = re.compile(r"(?i)\.(?:xml|rels)$|^mimetype$|^xl/(?:worksheets/sheet\d+|workbook|styles|sharedStrings)\.bin$")


def text_parts(body: bytes, max_bytes: int) -> dict[str, bytes]:
    """The members by name, without pictures, fonts and embedded files. Refuses before it unpacks any."""
    with ZipFile(BytesIO(body)) as archive:
        members = [member for member in archive.infolist() if _TEXT.search(member.filename)]
        if sum(member.file_size for member in members) > max_bytes:
            raise RefusedError(Refusal.TOO_LONG)
        # A stated size may be false. zipfile stops at it only with these methods, and only in a read of that size.
        if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
            raise RefusedError(Refusal.DAMAGED)
        return {member.filename: archive.open(member).read(member.file_size) for member in members}


def packed(parts: dict[str, bytes]) -> BytesIO:
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    file.seek(0)
    return file
