"""Walks a page's schema.org data."""

import re
from collections.abc import Iterator
from typing import Any

# These describe the site or its owner, not the page's subject.
_ABOUT_THE_SITE = re.compile("WebSite|WebPage|Organization|Person|BreadcrumbList|ImageObject|Business|Article|Posting")


def subject_items(data: Any) -> Iterator[dict[str, Any]]:
    """The items of `Document.json_ld` that describe the page's subject, such as an Event or a Recipe."""
    for item in data if isinstance(data, list) else [data]:
        for inner in item if isinstance(item, list) else [item]:
            if isinstance(inner, dict) and "@graph" in inner:
                yield from subject_items(inner["@graph"])
            elif isinstance(inner, dict) and not _ABOUT_THE_SITE.search(str(inner.get("@type", "WebPage"))):
                yield inner


def property_words(name: str) -> list[str]:
    """The words of a property's name: "recipe" and "Ingredient" for recipeIngredient."""
    return re.findall("[A-Za-z][a-z]*", name[:60])


def property_labels(data: Any) -> set[str]:
    """The names of all the subject's properties, written as labels."""
    return {" ".join(property_words(name)) for item in subject_items(data) for name in item}
