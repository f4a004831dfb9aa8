"""A page's name in a theme that has no words for the kind of page, such as one of books or recipes."""

import re
from functools import lru_cache

from extraction.fields.name_parts import BETWEEN_PARTS, LONGEST_LINE, headlines, letters_of
from extraction.labels.reading import Reading
from extraction.page.phrases import without_asides
from extraction.page.words import width

_COPYRIGHT = re.compile(r"(?i)©|copyright|all rights reserved")
_NAME_LABEL = re.compile(r"(?i)title|name|タイトル|名称|題名")


@lru_cache(maxsize=1)
def plain_name(reading: Reading, titled: tuple[str, ...]) -> str:
    """The heading or title part that the others repeat most. Cached, because the dictionary's learner asks too."""
    document = reading.document
    shared = BETWEEN_PARTS.split(document.meta.get("og:title", ""))
    headings = [document.words_of(b.span) for b in document.blocks if b.heading_level == 1 and b.span.length < 200][:5]
    titles, site = letters_of(f"{document.title} {' '.join(shared)}"), letters_of(document.meta.get("og:site_name", ""))

    # A heading that is a link is the site's logo.
    links = (b for b in document.blocks[:200] if (b.node.chrome or b.heading_level == 1) and document.is_linked(b.span))
    menu = {letters_of(document.words_of(block.span)): block.heading_level == 1 for block in links}
    notices = letters_of(" ".join(line for line in document.text[-3000:].splitlines() if _COPYRIGHT.search(line)))
    stated = [label.value for label in reading.outline.labels if _NAME_LABEL.fullmatch(document.folded_of(label.span))]
    labelled = [document.words_of(span) for span in stated[:1] if span.length < LONGEST_LINE]

    def score(name: str) -> float:
        words = re.findall(r"\w+", without_asides(name))
        repeated = sum(len(word) for word in words if letters_of(word) in titles) / (len("".join(words)) or 1)
        # A site's name mostly closes the title, and a byline opens in lower case.
        is_aside = letters_of(name) == site or name in titled[1:][-1:] or name.split(" ")[0].islower()
        is_link = menu.get(letters_of(name), False) or (letters_of(name) in menu and not repeated)
        is_furniture = is_link or letters_of(name) in notices or not re.search(r"[^\W\d]", name)
        is_shown = name in shown
        merit = repeated * (2 + is_shown + (name in headings) + min(width(name), 30) / 30) + 0.3 * (name in headings)
        merit += 0.2 * is_shown + 0.3 * titles.startswith(letters_of(name))
        return (merit + 3.5 * (name in labelled)) * (not is_furniture) - 2 * is_aside

    shown = [*headings, *headlines(reading)]
    return max(filter(letters_of, [*shown, *shared, *titled, *labelled]), key=score, default="")
