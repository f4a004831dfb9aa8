"""Invented calls, varied in language, markup, dates, places and words, and as long as real ones."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate, product

TOWNS = [
    "Kobe, Japan",
    "Oslo, Norway",
    "Lima, Peru",
    "Graz, Austria",
    "Perth, Australia",
    "Lyon, France",
    "Porto, Portugal",
    "Busan, South Korea",
    "Austin, USA",
    "Calgary, Canada",
    "Nairobi, Kenya",
    "Pune, India",
    "Turin, Italy",
    "Leeds, UK",
    "Bremen, Germany",
    "Recife, Brazil",
]
JAPANESE_TOWNS = ["札幌市", "仙台市", "金沢市", "松本市", "京都市", "広島市", "高松市", "熊本市", "那覇市"]
_SYLLABLES = list(map("".join, product("bdgkmprtvz", "aou")))
WORDS = ["".join(parts) + "k" for parts in product(_SYLLABLES, repeat=3)]
_NOUNS = "情報 地図 言語 画像 音声 計算 学習 推論 検索 通信 制御 設計 解析 評価 構造 環境 教育 医療 交通 材料"
_JAPANESE = list(map("".join, product(_NOUNS.split(), repeat=2)))
_SECTIONS = (
    ["Scope", "Submission guidelines", "Review process", "Publication", "Awards", "Contact", "Ethics", "Background"],
    ["趣旨", "投稿方法", "査読", "発表形式", "表彰", "問い合わせ先", "著作権", "背景"],
)
# As in real text, a few words are common and most are rare.
_ZIPF = list(accumulate(1 / rank for rank in range(5, len(WORDS) + 5)))
_LAYOUTS = (
    ("<table>{}</table>", "<tr><td>{}<td>{}"),
    ("<dl>{}</dl>", "<dt>{}<dd>{}"),
    ("<ul>{}</ul>", "<li><b>{}:</b> {}"),
)


@dataclass
class Call:
    name: str
    deadline: date
    html: str


def call_of(number: int, due: date | None = None, extended_by: int = 0) -> Call:
    chance = random.Random(number)

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, cum_weights=_ZIPF, k=count))

    def prose() -> str:
        count = chance.randrange(4, 10)
        if number % 4 == 3:
            return "".join("{}の{}を{}する。".format(*chance.choices(_JAPANESE, k=3)) for _ in range(2 * count))
        return " ".join(f"The {words(2)} of {words(2)} is in a {words(2)}." for _ in range(count))

    deadline = due or date.today() + timedelta(chance.randrange(-900, 300))
    days = [deadline + timedelta(later) for later in (extended_by, chance.randrange(20, 60), chance.randrange(90, 150))]
    if number % 4 == 3:
        labels, topics = ("投稿締切", "採否通知", "開催日", "会場"), "対象分野"
        values = [*(f"{day.year}年{day.month}月{day.day}日" for day in days), chance.choice(JAPANESE_TOWNS)]
    else:
        labels, topics = ("Paper deadline", "Notification", "Conference dates", "Venue"), "Topics"
        spelling = chance.choice(("%d %B %Y", "%b %d, %Y", "%Y-%m-%d"))
        values = [*(day.strftime(spelling) for day in days), chance.choice(TOWNS)]
    block, row = chance.choice(_LAYOUTS)
    name = f"C{number}X {days[2].year}"
    facts = block.format("".join(map(row.format, labels, values)))
    items = "".join(f"<li>{words(3)}" for _ in range(chance.randrange(5, 12)))
    menu = "".join(f"<li><a href='/{words(1)}.html'>{words(2)}</a>" for _ in range(20))
    people = "".join(f"<li>{_person(chance)} ({words(1).title()} University)" for _ in range(chance.randrange(5, 25)))
    headings = chance.sample(_SECTIONS[number % 4 == 3], 4)
    sections = "".join(f"<h2>{heading}</h2><p>{prose()}<p>{prose()}" for heading in headings)
    body = f"<p>{prose()}</p>{facts}<h2>{topics}</h2><ul>{items}</ul>{sections}<h2>Committee</h2><ul>{people}</ul>"
    return Call(name, deadline, f"<title>{name}</title><nav><ul>{menu}</ul></nav><h1>{name}</h1>{body}")


def _person(chance: random.Random) -> str:
    """Names keep the vocabulary growing, as they do in real calls."""
    return " ".join("".join(chance.choices(_SYLLABLES, k=count)).title() for count in (2, 4))
