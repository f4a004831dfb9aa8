import time

import pytest

from portal.collect.intake.address_lists import find_addresses, is_address_list
from portal.core.addresses import clean_url
from portal.core.problems import ProblemError

A, B = "https://a.example/x", "https://b.example/?n=1"


@pytest.mark.parametrize(
    "address",
    [
        "conf.example",
        "Conf.Example/2027/#dates",
        "wiki.lab",
        "localhost:8000",
        "127.0.0.1:8000/cfp",
        "学会.example/募集",
        "https://a.example/第5回大会のお知らせ",
        "https://a.example/cfp2027のお知らせ",
        "https://a.example/大会（2027）",
        "conf.example:8080/call for papers.html",
        "https://a.example/論文 募集.pdf",
        "https://a.example/annual meeting/?lang=en",
        "https://a.example/?ids=1,2",
        "https://a.example/a,b;c.html",
        "https://a.example/?q=a|b",
        "https://a.example/Maps_(meeting)",
        "https://a.example/Maps!",
        "https://archive.example/2020/https://a.example/",
        "https://a.example/go?to=https://b.example/",
        "https://me:secret@a.example",
        "http://a.example:x",
        "http://[",
        "ftp://a.example",
        "htps://a.example/",
        "file:///calls/a.html",
        "javascript:alert(1)",
        "mailto:chair@a.example",
    ],
)
def test_a_lone_address_comes_through_whole(address):
    assert find_addresses(f" {address}\n") == ([address], [])


@pytest.mark.parametrize(
    "address",
    [
        A,
        "https://a.example/?ids=1,2",
        "https://a.example/Maps_(meeting)",
        "https://a.example/2027年/募集/",
        "https://a.example",
        "www.a.example/x",
    ],
)
@pytest.mark.parametrize(
    "row",
    [
        "Maps ({})",
        "Maps（{}）",
        "締切：{}",
        "URL:{}",
        "詳細は{}をご覧ください",
        "{}をご覧ください。",
        "申込は{}から。",
        "「{}」に掲載",
        "{}（3月5日締切）",
        "{}。",
        "{}.",
        "{} Maps 2027",
        "See, for the dates, {}.",
        "- [Maps]({})",
        "[{0}]({0})",
        "**{}**",
        "<{}>",
        '"{}"',
        "#1 {}",
        "1. {}",
        "| Maps | {} |",
        "Maps\t{}\t2027",
        "{} (ask first.name@b.example)",
        "Node.js and ASP.NET day, by socket.io: {}",
    ],
)
def test_an_address_in_running_text(row, address):
    assert find_addresses(row.format(address)) == ([address], [])
    assert find_addresses(f"{row.format(address)}\n{B}") == ([address, B], [])


def test_full_width_letters():
    assert find_addresses("案内：ｈｔｔｐｓ：／／ａ．ｅｘａｍｐｌｅ／ｘ").found == [A]
    assert clean_url(*find_addresses("ｈｔｔｐｓ：／／学会。example/募集").found) == clean_url("学会.example/募集")


@pytest.mark.parametrize("between", [" ", ",", ", ", ";", "、", "\t", "と", " and ", "\r"])
def test_two_addresses_on_a_row(between):
    assert find_addresses(A + between + B) == ([A, B], [])


def test_many_addresses_at_once():
    text = "a.example, https://b.example/x y.html\n\nSee www.c.example/ for more\nnonsense"
    assert find_addresses(text) == (["a.example", "https://b.example/x y.html", "www.c.example/"], [(4, "nonsense")])


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n\n# later\n{B}\n{A}",
        f"\ufeffURL\n{A}\0\0\n{B}",
        f'My list\r\nName,URL\r\nNode.js day,{A}\r\n"B, two",{B}\r\n',
        f"name;url\n;\nA;{A}\nB; {B}",
        f"My list,,\nA,{A},2027\nB,{B},2028",
        f"url,year\n{A},2027\n{B},2028",
        f"{A},Maps\n{B},Charts",
        f"#,Name,URL\n#1,socket.io,{A}\n#2,Node.js,{B}",
        f"名称\t公式サイト\t連絡先\n地図\t{A}\tchair@a.example\n海図\t{B}\t",
        f"| Name | Link |\n| --- | :-- |\n| A | {A} |\n| B | [site]({B}) |",
        f'Name,URL\n"Unclosed,{A}\nB,{B}',
    ],
)
def test_lists_as_people_write_them(text):
    assert find_addresses(text) == ([A, B], [])
    assert is_address_list(text)


@pytest.mark.parametrize("row", ['C,"{}",2027', "C,{},2027"])
def test_a_comma_in_a_cell_of_a_table(row):
    address = "https://c.example/?ids=1,2"
    assert find_addresses(f"Name,URL,Year\nA,{A},2027\n{row.format(address)}").found == [A, address]


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        (f"Name,URL\nMaps,TBA\nA,{A}", [(2, "Maps,TBA")]),
        (f"Web Maps,TBA\nA,{A}", [(1, "Web Maps,TBA")]),
        (f"nonsense\n{A}\nchair@a.example\nNode.js", [(1, "nonsense"), (3, "chair@a.example"), (4, "Node.js")]),
        (f"{A}\n#2 to come\n# {B}", [(2, "#2 to come"), (3, f"# {B}")]),
        (f"A,{A}\nB,{'b' * 200_000}", [(2, "B," + "b" * 298)]),
    ],
    ids=range(5),
)
def test_a_row_that_gives_no_address_is_reported(text, skipped):
    assert find_addresses(text) == ([A], skipped)


def test_long_rows_are_read():
    many = [f"{A}/{number}" for number in range(10_000)]
    assert find_addresses(" ".join(many)).found == find_addresses(",".join(many)).found == many
    with pytest.raises(ProblemError, match="long"):
        clean_url(*find_addresses(A + "x" * 200_000).found)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "hello",
        f"Send papers by 5 March 2027 through {A}.",
        f"MAP 2027\nCall for papers\n\nDeadline: 5 March 2027\nSite: {A}\nSubmit at {B}\nVenue: Oslo, Norway",
        f"{'We invite papers on maps, charts and globes. ' * 5}See {A}.\n{'Papers have ten pages. ' * 9}Use {B}.",
        f'<ul><li><a href="{A}">A</a>\n<li><a href="{B}">B</a></ul>',
        f"<!doctype html><pre>\n{A}\n{B}\n{A}/2",
    ],
)
def test_what_is_no_list(text):
    assert not is_address_list(text)


@pytest.mark.parametrize(
    "unit", ["a", "a.", "a@", "(", '"', ",", "?", " ", "http://", "a.org/)", "a/b ", "あ.", "aに", "aあ", "a,b\n"]
)
@pytest.mark.parametrize("start", ["", "See https://a.example/"])
def test_hostile_text_takes_linear_time(start, unit):
    began = time.process_time()
    find_addresses(start + unit * (200_000 // len(unit)))
    assert time.process_time() - began < 5
