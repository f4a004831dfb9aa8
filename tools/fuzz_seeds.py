"""The files that `tools.fuzz` edits, and the pieces, parted by "|", that it puts into them."""

from base64 import encodebytes
from datetime import date

import yaml

from tests import documents
from tests.catalogues import ai_edition, ccf_series
from tests.extraction.formats.test_sheet import CLEAN, workbook

_ENGLISH = """\
WOLP 2031: Call for Papers
==========================
The workshop will be held in Lisbon, Portugal, on 8-9 September 2031. See
https://wolp.example/2031/ or write to chair@wolp.example.

IMPORTANT DATES
  Paper deadline ....... 3 May 2031 (23:59 AoE)
  Notification:    14 June 2031

## Topics
* Wick design
  1. Paper optics
"""
_JAPANESE = """\
━━━━━━━━━━
第12回 地図研究会 発表募集
━━━━━━━━━━
■日時：令和13年9月8日(月)～9日(火)
■会場：金沢市文化ホール
【締切】5月3日 17:00
・地図の歴史
"""
_FORWARDED = "---------- Forwarded message ---------\nFrom: A <a@b.example>\nDate: Mon, 3 Feb 2031\nSubject: CFP\n\n"
_QUOTED = "".join(f"> {line}\n" for line in _ENGLISH.splitlines())
TEXTS = [text.encode() for text in (_ENGLISH, _JAPANESE, _FORWARDED + _QUOTED)] + [_JAPANESE.encode("cp932")]
TEXT_PIECES = (
    "\n|\n\n|\r|\t|\f|\0| |　|> |# |* |1. |(1)|①|²|-----\n|=====\n|-- \n|**|~~|[a](|http://[|:|【|】|■|From: a\n|"
    "Date: 31 Feb 0000\n|Sent: |件名: |Subject: \n|Content-Type: |\u2028|\x1b$B"
)

PDFS = [
    documents.two_column_call(),
    documents.pdf_of(*(documents.lines(50, 100, "WOLP 2031", "- Wick design", page) for page in "12"), rotated=True),
    documents.pdf_of(
        documents.lines(50, 100, "第12回 地図研究会", "締切 5月3日", "Paper sub-", "mission: 3 May 2031")
        + documents.rule(50, 110, 90)
        + documents.link(50, 100, 90, "https://wolp.example/")
        + documents.strike_out(50, 139, 90)
    ),
]
PDF_PIECES = (
    " |0|-|.|(|)|\\|\\000|<d800>|[|]|<<|>>|/Rotate 90|0 0 0 0 0 0 cm\n|0 1 -1 0 500 0 cm\n|1 0 0 -1 0 800 cm\n|"
    "99999 0 0 99999 0 0 cm\n|0 Tz\n|-50 Tc\n|3 Tr\n|0 0 999 1 re f\n|300 0 1 999 re f\n|q\n|Q\n|BT (- ) Tj ET\n"
)

WORD_FILES = [
    documents.docx_of(
        documents.paragraph("WOLP 2031", style="Heading1"),
        documents.paragraph("Deadline: ", documents.run("1 May 2031", struck=True), documents.run("3 May", bold=True)),
        documents.table(["会場", "金沢市"], ["締切", "2031年5月3日"]),
    )
]
WORD_PIECES = (
    "<w:p/>|<w:br/>|<w:tab/>|<w:tbl/>|<w:tr/>|<w:tc/>|<w:vMerge/>|<w:sdt/>|<w:drawing/>|&#0;|&lt;|&#xd800;| |"
    '<w:tcPr><w:gridSpan w:val="99999"/></w:tcPr>|<w:footnoteReference w:id="1"/>|<w:sym w:char="d800"/>|'
    '<w:hyperlink w:anchor="a"><w:r><w:t>b</w:t></w:r></w:hyperlink>|<w:fldChar w:fldCharType="end"/>'
)

_BOOK = workbook([["Name", "Deadline", "Venue"], ["WOLP 2031", 47971, "Lisbon"], ["MAPS 2031", 47999.5, "Kobe"]])
SHEETS = [_BOOK, _BOOK, CLEAN.encode(), CLEAN.replace(",", "\t").encode("utf-16")]
SHEET_PIECES = (
    ',|"|\t|;|\n|\r|\0|sep=;\n|締切|Date|5/3|9999-99-99|http://[|<row/>|<row r="99999"/>|<c r="ZZ9"><v>1</v></c>|'
    '<c t="s"><v>9</v></c>|<c t="e"><v>#N/A</v></c>|<c t="d"><v>0</v></c>|<c s="1"><v>-1e99</v></c>|'
    '<mergeCells><mergeCell ref="A2:A9"/></mergeCells>|<dimension ref="C3:A1"/>'
)

_MEETINGS = [(f"{name} 2031", f"{day} May 2031") for day, name in enumerate(("WOLP", "MAPS", "ICLA", "SODX"), 1)]
LISTS = [
    f"<title>Upcoming conferences</title>{head}{''.join(row.format(*each) for each in _MEETINGS)}".encode()
    for head, row in (
        ("<table><tr><th>Name<th>Deadline<th>Venue", "<tr><td><a href=/{0}>{0}</a><td>{1}<td>Kobe, Japan"),
        ("<h2>2031</h2><ul>", "<li><a href='/{0}'>{0}</a>, {1}, Lisbon, Portugal"),
        ("", "<div><h3>{0}</h3><p>Paper deadline: {1}<br>Venue: Oslo, Norway</div>"),
        ("<h1>研究会一覧</h1><dl>", "<dt>{0}<dd>開催日: {1} 会場: 金沢市"),
    )
]

_HEAD = "From: A <a@b.example>\nDate: Mon, 3 Feb 2031 09:00:00 +0900\nSubject: =?utf-8?B?5Yuf6ZuG?= CFP\n"
_PARTS = (
    f"Content-Type: text/plain; charset=utf-8; format=flowed\n\n{_ENGLISH}",
    "Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>Deadline=3A 3 May=\n 2031",
    f"Content-Type: message/rfc822\n\n{_HEAD}\nVenue: Kobe",
    "Content-Type: text/csv\nContent-Disposition: attachment; filename*=utf-8''%E5%90%8D.csv\n"
    f"Content-Transfer-Encoding: base64\n\n{encodebytes(CLEAN.encode()).decode()}",
)
MAILS = [
    f"{_HEAD}\n{_FORWARDED}{_QUOTED}".encode(),
    f"{_HEAD}Content-Type: text/plain; charset=iso-2022-jp\n\n{_JAPANESE}".encode("iso-2022-jp", "replace"),
    (f"{_HEAD}Content-Type: multipart/mixed; boundary=b\n\n--b\n" + "\n--b\n".join(_PARTS) + "\n--b--\n").encode(),
]
MAIL_PIECES = (
    '\n|\r|\0| |"|(|<|@|;|=|*|é|--b\n|=?utf-7?Q?+2AA-?=|=?x?B?|=?idna?Q?=FF?=|; charset=hex|; charset=utf-16|'
    "Content-Type: text/plain; charset*=a; charset*0=b\n|Content-Type: text/plain; charset*=a%00''b\n|"
    "Content-Type: multipart/mixed; boundary*=idna''%ff\n|"
    "; name*0*=x'|Content-Type: multipart/mixed\n|Content-Type: message/rfc822\n|Content-Type: application/pdf\n|"
    "Content-Type: text/plain; charset=idna\n|Content-Transfer-Encoding: base64\n|Date: 1 Jan 1 00:00 +9999\n"
)

CATALOGUES = [
    yaml.safe_dump([entry]).encode()
    for entry in (
        ccf_series("MAPS", {2030: date(2030, 5, 3), 2031: date(2031, 5, 3)}),
        ai_edition("WOLP", 2031, ("abstract", "Abstracts", "2031-05-01"), ("submission", "Papers", "2031-05-03")),
    )
]
YAML_PIECES = (
    "[|]|{|}|: |- |? |&a |*a |!!int |'|\"|\n|---\n|#|\0|TBD|UTC+99|[]|{}|  rank: [a]\n|  tags: {a: []}\n|"
    '  rankings: a\n|  date: []\n|  start: "\\0"\n|  city: [a]\n|    timezone: UTC-12\n|9999-12-31 23:59:59|0001-01-01'
)

_RSS = (
    '<?xml version="1.0" encoding="{}"?>\n<!DOCTYPE rss [\n<!ENTITY a "b">\n]>\n<rss version="2.0"><channel><item>'
    "<title>募集 &a;</title><link>/cfp?a=1&amp;b</link>"
    "<pubDate>Mon, 3 Feb 2031 09:00:00 GMT</pubDate></item></channel></rss>"
)
FEEDS = [
    *(_RSS.format(encoding).encode(encoding) for encoding in ("utf-8", "utf-16", "shift_jis")),
    b'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="http://a.example/"><entry><link href="cfp"/>'
    b'<updated>2031-02-03T09:00:00Z</updated><content type="html">&lt;p&gt;&#65;</content></entry></feed>',
]
FEED_PIECES = (
    "<item>|</item>|<entry>|<link>|</link>|<link/>|<guid>|<author>|</name>|<![CDATA[|<![x|<!--|<!|<?|&|&#xd800;|"
    '&#99999999999;|http://[|\0|"|<image>|<width>|</source>|<enclosure/>|<georss:point>|<category>|</content>'
)

ROBOTS = [
    b"User-agent: *\nDisallow: /cfp/*?$\nAllow: /cfp/a%20\nCrawl-delay: 5\nRequest-rate: 1/5s 0900-1700\n"
    b"Visit-time: 0100-0200\n\nUser-agent: MyPortalViewer\nCrawl-delay: 2.5\nDisallow: /a\nSitemap: http://a.example/\n"
]
ROBOTS_PIECES = (
    "*|$|%|%ff|:|#|/|//[|\0|\r|\n|é|-|Crawl-delay: nan\n|Crawl-delay: -1\n|Crawl-delay: inf\n|User-agent: *\n|"
    "Disallow: http://[\n|Request-rate: 1/0\n|Visit-time: 9\n"
)
