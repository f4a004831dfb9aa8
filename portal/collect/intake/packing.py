"""A catalogue's files travel in one task. Worker processes load it."""

import io
import zipfile

CATALOGUE_SUFFIXES = (".yml", ".yaml")


def pack(files: dict[str, bytes]) -> bytes:
    """Many files as one, so that they are read together: a series in two of them is then one record."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return packed.getvalue()
