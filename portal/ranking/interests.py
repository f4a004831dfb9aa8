"""“For you”: calls ranked by their likeness to what a person opened and starred."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from extraction.values.texts import inner_product, sum_of, vector_from_bytes
from portal.accounts.models import Star, Visit
from portal.core import clock
from portal.ranking import meanings
from portal.ranking.closeness import Ranking, by_meaning, by_words
from portal.ranking.index import Index
from portal.store.models import Contents, Record

REMEMBERED = 20
STAR_WEIGHT = 3
# More than any two distances differ.
_SEEN = 3


def note_visit(user: User, record: Record) -> None:
    if not Visit.objects.filter(user=user, record=record, at__gt=clock.now() - timedelta(hours=1)).exists():
        Visit.objects.update_or_create(user=user, record=record, defaults={"at": clock.now()})


def by_interest(index: Index, user: User) -> Ranking | None:
    """Ranks by what the person liked, or returns None if nothing. What they have already seen comes last."""
    stars = Star.objects.filter(user=user, record__theme=index.theme).select_related("record").order_by("-pk")
    visits = Visit.objects.filter(user=user, record__theme=index.theme).select_related("record").order_by("-at")
    starred = [star.record for star in stars[:REMEMBERED]]
    opened = [visit.record for visit in visits[:REMEMBERED]]
    liked = {record: vector_from_bytes(record.terms) for record in (*starred, *opened)}
    if not liked:
        return None
    weighted = [*liked, *starred * (STAR_WEIGHT - 1)]

    def by_their_words() -> Ranking:
        words = Contents.objects.filter(page__record__in=liked).values_list("words", flat=True)
        text = " ".join([*(record.name for record in liked), *{word for each in words for word in each}])
        return by_words(index, None, text, sum_of([liked[record] for record in weighted]))

    meaning = meanings.of_records(index, weighted)
    ranking = by_meaning(index, meaning, by_their_words)

    def most_like(record: Record) -> Record:
        if meaning and (subject := meaning.subjects.of(record.pk)) is not None:
            scores = {
                other: vector @ subject for other in liked if (vector := meaning.subjects.of(other.pk)) is not None
            }
            return max(scores, key=lambda other: scores[other])
        own = vector_from_bytes(record.terms)
        return max(liked, key=lambda other: inner_product(own, liked[other]))

    def reason(record: Record) -> str:
        if record in liked:
            return _("you starred this") if record in starred else _("you opened this")
        closest = most_like(record)
        template = (
            _("like %(name)s, which you starred: %(words)s")
            if closest in starred
            else _("like %(name)s, which you opened: %(words)s")
        )
        shared = ranking.reason(record)
        return shared and template % {"name": Truncator(str(closest)).chars(30), "words": shared}

    return Ranking(ranking.distance + _SEEN * index.mask([record.pk for record in liked]), reason)
