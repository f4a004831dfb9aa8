from email.message import EmailMessage

import pytest

from extraction.page.formats import Refusal, RefusedError
from extraction.page.formats import text as plain
from extraction.page.formats.forwarded import plain_subject
from extraction.page.formats.mail import to_html, without_addresses
from tests.support import find_fields, reading_of, starter

JAPANESE = "会員各位\n\n■ 日時：3月5日（金）\n■ 会場：神戸大学\n■ 論文投稿締切：1月12日\n\n問合せ：desk@maps.example\n"
ENGLISH = "Paper deadline: 12 January\nConference dates: 5 March\n"
DATES = {"paper_deadline": "2027-01-12", "event_dates": "2027-03-05"}


def mail(text, subject="Fwd: [maps:0123] 地図研究会 発表募集", sent="Tue, 01 Dec 2026 10:00:00 +0900", **options):
    message = EmailMessage()
    for name in ("From", "To", "Cc", "Reply-To", "List-Post"):
        message[name] = "Secretary <secretary@maps.example>"
    message["Subject"], message["Date"] = subject, sent
    message.set_content(text, **options)
    return message


def page(message):
    """Also checks what is stored of it."""
    body = bytes(message)
    kept = without_addresses(body)
    assert kept == without_addresses(body) == without_addresses(kept)
    assert b"maps.example" not in kept
    assert b"Secretary" not in kept
    assert to_html(kept, "") == to_html(body, "")
    return to_html(kept, "")


def dates(message):
    fields = find_fields(reading_of(page(message)), starter())
    return {field.attribute: str(field.value.start) for field in fields if hasattr(field.value, "start")}


@pytest.mark.parametrize(
    ("charset", "cte"),
    [("iso-2022-jp", "7bit"), ("utf-8", "base64"), ("shift_jis", "quoted-printable"), ("euc-jp", "8bit")],
)
def test_encodings(charset, cte):
    message = mail(JAPANESE, charset=charset, cte=cte)
    assert "<title>地図研究会 発表募集</title>" in page(message)
    assert dates(message) == DATES


@pytest.mark.parametrize("cte", ["7bit", "base64", "quoted-printable"])
def test_a_pasted_mail_is_decoded_already(cte):
    head = "From: a@maps.example\nDate: 2026年12月1日 10:00\nSubject: 地図研究会\nContent-Type: text/plain; charset=ISO-2022-JP\n"
    body = f"{head}Content-Transfer-Encoding: {cte}\n\n{JAPANESE}".encode()
    assert ">地図研究会</h1>" in page(body)
    assert dates(body) == DATES


def test_flowed_lines_are_joined():
    assert "Paper deadline" in page(mail("> Paper dead \n> line", params={"format": "flowed", "delsp": "yes"}))


@pytest.mark.parametrize(
    ("subject", "plain"),
    [("Re: [maps 123] FW: Maps", "Maps"), ("[DBWorld] Maps", "Maps"), ("[MapConf 2027] Call", "[MapConf 2027] Call")],
)
def test_subjects(subject, plain):
    assert plain_subject(subject) == plain


@pytest.mark.parametrize("subtype", ["plain", "html"])
@pytest.mark.parametrize(
    "headers",
    [
        "----- Forwarded message -----\nFrom: Secretary\nDate: Tue, Dec 1, 2026 at 10:00 AM\nSubject: Maps\nTo: a@maps.example,\n b@maps.example",
        "差出人: Secretary\n送信日時: 2026年12月1日 10:00\n宛先: Secretary\n件名: 地図",
        "On Tue, 1 Dec 2026 at 10:00, Secretary (a@maps.example)\nwrote:",
        "2026年12月1日(火) 10:00 Secretary <a@maps.example>:",
    ],
)
def test_forwarded_headers_give_the_year_and_no_value(headers, subtype):
    text = f"See below.\n\n{headers}\n\n{ENGLISH}"
    text = text.replace("<", "&lt;").replace("\n", "<br>") if subtype == "html" else text
    message = mail(text, sent="Mon, 01 May 2028 10:00:00 +0900", subtype=subtype)
    assert dates(message) == DATES
    assert "2026" not in page(message).partition("<body>")[2]


@pytest.mark.parametrize("subject", ["2026年度 第4回 地図研究会", "MapConf 2027"])
def test_the_year_turns_after_the_mail(subject):
    assert dates(mail(ENGLISH, subject)) == DATES


def test_a_written_year_outweighs_the_mails():
    assert (
        dates(mail("Paper deadline: 12 January\nConference dates: 5 March 2027", sent="1 May 2030 10:00 +0000"))
        == DATES
    )


def test_a_forwarded_part():
    message = mail("See below.", subject="Fwd:", sent="1 May 2028 10:00 +0000")
    message.add_attachment(mail(JAPANESE, charset="iso-2022-jp"))
    assert "<title>地図研究会 発表募集</title>" in page(message)
    assert dates(message) == DATES


def test_the_alternative_that_strikes_a_date_out_is_read():
    message = mail("Paper deadline: 5 January 12 January\n" + "Welcome. " * 30)
    message.add_alternative("<p>Paper deadline: <s>5 January</s> 12 January", subtype="html")
    assert dates(message) == {"paper_deadline": "2027-01-12"}


def test_attachments():
    message = mail("See the files.")
    message.add_attachment(b"\x89PNG", maintype="image", subtype="png", filename="地図.png")
    message.add_attachment(JAPANESE.encode("cp932"), maintype="application", subtype="octet-stream", filename="a.txt")
    message.add_attachment(
        '<style>p{display:none}</style><p><a href="mailto:a@maps.example">Atlases</a>',
        subtype="html",
        filename="b.html",
    )
    assert dates(message) == DATES
    assert all(words in reading_of(page(message)).document.text for words in ("地図.png", "Atlases"))


def test_endless_forwarding_is_refused():
    with pytest.raises(RefusedError, match=Refusal.DAMAGED):
        without_addresses(b"Content-Type: message/rfc822\n\n" * 2000)


@pytest.mark.parametrize("text", [JAPANESE, ENGLISH])
@pytest.mark.parametrize(
    "subject", ["【論文締切延長】第4回 地図研究会（3/5＠神戸）", "Paper deadline extended: MapConf (March 5)"]
)
def test_the_events_date_in_a_subject_is_no_deadline(subject, text):
    assert dates(mail(text, subject)) == DATES
    assert dates(mail(f"From: Secretary\nSubject: {subject}\n\n{text}")) == DATES


@pytest.mark.parametrize("head", ["Subject", "件名"])
def test_a_lone_first_subject_line_is_the_texts_title_and_no_topic(head):
    written = plain.write(f"{head}: MapConf 2027\n\n{ENGLISH}")
    assert (written.title, head in written.html) == ("MapConf 2027", False)
