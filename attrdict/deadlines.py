"""Which of a learned theme's dates close its records."""

from attrdict.grouping import Group, seldom_meet
from attrdict.weights import Usage
from extraction.labels.cues import Cue
from extraction.page.words import has_japanese
from extraction.values.kinds import Kind

# A prize draw on a few recipe pages does not make recipes close.
MIN_PAGE_SHARE = 0.2
MIN_OWN_SHARE = 0.05
_APPLYING = (
    "apply|application|submit|submission|entry|proposal|nomination|"
    "応募|募集|公募|申請|申込|申し込み|申し込む|受付|投稿|出願"
)
_CLOSING = "deadline|due|close|closing|締切|締め切り|必着"
# 期限 and "period" close nothing by themselves: 賞味期限, "Funding period".
_FOR_APPLYING = Cue(f'{_APPLYING} + {_CLOSING}|period|window|" by"|期限|期間|期日')
_FOR_ANYTHING = Cue(_CLOSING)
_BARE = Cue(f"{_CLOSING} + ={_CLOSING}|date|日|日時")


def find_deadlines(groups: list[Group], pages: dict[bool, int]) -> list[Group]:
    """Returns for each language the likeliest deadline, and those that stand in for it on other pages.

    A record is open until the last of its deadlines, so a later step beside one ("Report due") must not be another.
    `pages` counts the theme's pages by whether they are Japanese.
    """
    dates = [group for group in groups if group.usage.kind == Kind.DATE]
    dates.sort(key=lambda group: (not _says(_FOR_APPLYING, group), -len(group.usage.pages)))
    found = []
    for is_japanese, total in pages.items():
        chosen: list[Group] = []
        covered = Usage()
        for group in dates:
            if has_japanese(group.names[0]) != is_japanese or len(group.usage.pages) < MIN_OWN_SHARE * total:
                continue
            is_closing = _says(_FOR_APPLYING, group) or _says(_BARE if chosen else _FOR_ANYTHING, group)
            if is_closing and seldom_meet(group.usage, covered):
                chosen.append(group)
                covered.absorb(group.usage)
        found += chosen if len(covered.pages) >= MIN_PAGE_SHARE * total else []
    return found


def _says(cue: Cue, group: Group) -> bool:
    return any(cue.holds(name, "") for name in group.names[:2])
