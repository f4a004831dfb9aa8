"""Builds small PDF and Word files. Places are in points from the top left of an A4 page."""

import textwrap
from html import escape
from io import BytesIO
from zipfile import ZipFile

HEIGHT = 842
_COURIER = (
    "<</Type/Font/Subtype/Type1/BaseFont/Courier{}/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[1/fi/ff]>>>>"
)
_ODD_LETTERS = "ƟƩƞŌ"
_CID = (
    "<</Type/Font/Subtype/Type0/BaseFont/Gothic/Encoding/{}/DescendantFonts[<</Type/Font/Subtype/CIDFontType2"
    "/BaseFont/Gothic/CIDSystemInfo<</Registry(Adobe)/Ordering({})/Supplement 2>>/DW 1000"
    "/FontDescriptor<</Type/FontDescriptor/FontName/Gothic/Flags 4/Ascent 880/Descent -120/FontBBox[0 -120 1000 880]>>>>]>>"
)
_FONTS = (
    f"/Named{_COURIER.format('').replace('/fi/ff', ''.join(f'/uni{ord(each):04X}' for each in _ODD_LETTERS))}"
    f"/Plain{_COURIER.format('')}/Bold{_COURIER.format('-Bold')}"
    f"/Japanese{_CID.format('UniJIS-UCS2-H', 'Japan1')}/Unmapped{_CID.format('Identity-H', 'Identity')}"
)


def text(x, y, words, size=10, bold=False, font=""):
    """One line on the baseline `y`. A letter is 0.6 of `size` wide; in a line with Japanese, all of it."""
    if font == "Named":
        words = words.translate({ord(letter): number for number, letter in enumerate(_ODD_LETTERS, 1)})
    try:
        codes, usual = words.replace("ﬁ", "\1").replace("ﬀ", "\2").encode("cp1252"), "Bold" if bold else "Plain"
    except UnicodeEncodeError:
        codes, usual = words.encode("utf-16-be"), "Japanese"
    mode = 2 if bold and usual == "Japanese" else 0
    return f"BT /{font or usual} {size} Tf {mode} Tr 0.3 w {x} {HEIGHT - y} Td <{codes.hex()}> Tj ET\n"


def lines(x, y, *rows, size=10):
    return "".join(text(x, y + 1.3 * size * number, row, size) for number, row in enumerate(rows) if row)


def rule(x, y, width, height=0.6):
    return f"{x} {HEIGHT - y - height} {width} {height} re f\n"


def link(x, y, width, address):
    return _annotation(x, y, width, f"/Link/A<</S/URI/URI({address})>>")


def strike_out(x, y, width):
    return _annotation(x, y, width, "/StrikeOut")


def typed(x, y, words, flags=4):
    """A FreeText annotation."""
    contents = f"<feff{words.encode('utf-16-be').hex()}>"
    return _annotation(x, y, 6 * len(words), f"/FreeText/F {flags}/DA(/Helv 10 Tf)/Contents{contents}")


def _annotation(x, y, width, kind):
    return f"%annotation <</Type/Annot/Subtype{kind}/Rect[{x} {HEIGHT - y - 2} {x + width} {HEIGHT - y + 9}]>>\n"


def pdf_of(*pages, title="", rotated=False, locked=False):
    """Each page is the sum of its `text`, `lines`, `rule`, `link` and `strike_out`."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        f"<</Title<feff{title.encode('utf-16-be').hex()}>>>",
    ]
    shape = f"/MediaBox[0 0 {HEIGHT} 595]/Rotate 90" if rotated else f"/MediaBox[0 0 595 {HEIGHT}]"
    for page in pages:
        notes = "".join(line.removeprefix("%annotation") for line in page.splitlines() if line.startswith("%"))
        drawn = f"0 1 -1 0 {HEIGHT} 0 cm\n{page}" if rotated else page
        objects += [
            f"<</Type/Page/Parent 2 0 R{shape}/Resources<</Font<<{_FONTS}>>>>/Annots[{notes}]/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream",
        ]
    body, table = "%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, one in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{one}\nendobj\n"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<01><01>]" if locked else ""
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R{lock}>>\nstartxref\n{len(body)}\n%%EOF"
    return (body + table + trailer).encode()


def two_column_call(name="WOLP 2031", deadline="3 May 2031"):
    """Prose and topics on the left; the dates and the venue, Lisbon, on the right."""
    prose = "The workshop brings together those who study how lanterns are made, hung and kept alight in all weathers."
    dates = [("Paper deadline", deadline), ("Notification", "14 June 2031"), ("Camera-ready", "5 July 2031")]
    return pdf_of(
        text(50, 70, f"{name}: Workshop on Lantern Physics", 18, bold=True)
        + lines(50, 120, *textwrap.wrap(prose, 36))
        + text(50, 190, "Topics", 12, bold=True)
        + lines(50, 208, "• Wick design", "• Paper optics", "• Wind shielding")
        + text(320, 120, "Important Dates", 12, bold=True)
        + "".join(text(320, 138 + 14 * n, label) + text(440, 138 + 14 * n, day) for n, (label, day) in enumerate(dates))
        + lines(320, 208, "Date: 8-9 September 2031", "Venue: Lisbon, Portugal")
    )


def run(words, bold=False, struck=False):
    look = "<w:b/>" * bold + "<w:strike/>" * struck
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{escape(words)}</w:t></w:r>'


def paragraph(*runs, style=""):
    """Of `run`s or plain words. `style` is such as "Heading1"."""
    look = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{look}{''.join(one if one.startswith('<w:') else run(one) for one in runs)}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def docx_of(*blocks, files=None):
    """Of `paragraph`s, `table`s or plain words. `files` are further members of the archive."""
    body = "".join(block if block.startswith("<w:") else paragraph(block) for block in blocks)
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    members = {"word/document.xml": f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'}
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in (members | (files or {})).items():
            archive.writestr(name, content)
    return packed.getvalue()
