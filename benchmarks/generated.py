"""Invented calls, varied in language, markup, dates, places and words."""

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
WORDS = ["".join(parts) + "k" for parts in product(map("".join, product("bdgkmprtvz", "aou")), repeat=3)]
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


def call_of(number: int) -> Call:
    chance = random.Random(number)

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, cum_weights=_ZIPF, k=count))

    deadline = date.today() + timedelta(chance.randrange(-900, 300))
    days = [deadline + timedelta(later) for later in (0, chance.randrange(20, 60), chance.randrange(90, 150))]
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
    prose = words(chance.randrange(50, 250))
    return Call(
        name, deadline, f"<title>{name}</title><h1>{name}</h1><p>{prose}.</p>{facts}<h2>{topics}</h2><ul>{items}</ul>"
    )
