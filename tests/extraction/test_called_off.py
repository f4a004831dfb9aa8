import pytest

from extraction.fields.findings import read_findings
from tests.support import reading_of, starter


@pytest.mark.parametrize(
    ("title", "line", "expected"),
    [
        ("MapConf 2027", "MapConf 2027 has been cancelled.", "cancelled"),
        ("MapConf 2027", "We regret that the workshop is canceled, for lack of funds.", "cancelled"),
        ("MapConf 2027", "The conference has unfortunately been postponed until further notice.", "postponed"),
        ("MapConf 2027 (Cancelled)", "Welcome", "cancelled"),
        ("MapConf 2027", "POSTPONED", "postponed"),
        ("【中止】第5回 地図研究会", "ご案内", "cancelled"),
        ("第5回 地図研究会", "本研究会は、台風の接近のため中止となりました。", "cancelled"),
        ("第5回 地図研究会", "開催を延期します。", "postponed"),
        ("MapConf 2027", "The submission deadline has been postponed.", None),
        ("MapConf 2027", "If the conference is cancelled, fees are refunded.", None),
        ("MapConf 2027", "MapConf 2020 was cancelled.", None),
        ("MapConf 2027", "The banquet has been cancelled.", None),
        ("MapConf 2027", "The in-person conference is cancelled; we meet online.", None),
        ("第5回 地図研究会", "懇親会は中止となりました。", None),
        ("第5回 地図研究会", "荒天の場合は開催を中止します。", None),
        ("第5回 地図研究会", "第4回研究会は中止となりました。", None),
    ],
)
def test_only_the_event_itself_is_called_off(title, line, expected):
    page = f"<meta charset=utf-8><title>{title}</title><h1>{title}</h1><p>{line}"
    assert read_findings(reading_of(page), starter()).called_off == expected
