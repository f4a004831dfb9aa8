"""A page with everything that is known of it before any dictionary."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from extraction.labels.date_context import DateContext, find_date_context
from extraction.labels.mentions import find_mentions
from extraction.labels.outline import Label, Outline, find_outline
from extraction.labels.pairing import Pair, pair_dates
from extraction.labels.unmarked import unmarked_labels
from extraction.page.document import Document


@dataclass(frozen=True, eq=False)
class Reading:
    """Immutable, so one Reading serves any number of dictionaries. Each part is worked out on first use."""

    document: Document

    @cached_property
    def outline(self) -> Outline:
        return find_outline(self.document)

    @cached_property
    def labels(self) -> tuple[Label, ...]:
        """The outline's labels and the unmarked ones, in page order."""
        return tuple(sorted([*unmarked_labels(self.outline), *self.outline.labels], key=lambda label: label.span.start))

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        return pair_dates(self.outline, find_mentions(self.document))

    @cached_property
    def date_context(self) -> DateContext:
        return find_date_context(self.document, self.pairs)

    @cached_property
    def lowered(self) -> str:
        return f"{self.document.title}\n{self.document.folded}".lower()

    @cached_property
    def _lowered_text(self) -> str:
        # İ is the one letter that grows longer in lower case, which would shift the offsets.
        return self.document.folded.replace("İ", "I").lower()

    def offsets_of(self, runs: Iterable[str], most: int = -1) -> list[int]:
        """Where the text has any of these runs of letters, whatever its case, up to `most` times each. In order."""
        text, found = self._lowered_text, set()
        for letters in runs:
            at, left = -1, most
            while left and (at := text.find(letters, at + 1)) >= 0:
                found.add(at)
                left -= 1
        return sorted(found)

    @cached_property
    def banner_end(self) -> int:
        """Where the opening lines end and running text begins."""
        document = self.document
        shown = (b for b in document.blocks[:400] if b.node.chrome != "nav" and not document.is_linked(b.span))
        for number, block in enumerate(shown):
            if number >= 14 or (block.span.length > (110 if document.japanese else 260) and number):
                return block.start
        return len(document.text)
