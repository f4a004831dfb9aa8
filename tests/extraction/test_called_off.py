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
        ("MapConf 2027", "The conference has been cancelled due to too few submissions.", "cancelled"),
        ("MapConf 2027", "MapConf 2027 is cancelled and will not be held online.", "cancelled"),
        ("第5回 地図研究会", "国際会議は中止となりました。", "cancelled"),
        ("第5回 地図研究会", "台風のため、開催を中止することと判断しました。", "cancelled"),
        ("第5回 地図研究会", "第5回地図研究会の開催は延期となりました。", "postponed"),
        ("MapConf 2027", "The social event has been cancelled.", None),
        ("MapConf 2027", "The excursion on 12 June 2027 is cancelled.", None),
        ("MapConf 2027", "Keynote 10:30 cancelled", None),
        ("MapConf 2027", "Papers that are not registered for the conference will be cancelled.", None),
        ("MapConf 2027", "Registration for MapConf 2027 has been postponed.", None),
        ("第5回 地図研究会", "懇親会の開催は中止します。", None),
        ("第5回 地図研究会", "見学会は開催中止となりました。", None),
        ("第5回 地図研究会", "併設シンポジウムは中止となりました。", None),
        ("第5回 地図研究会", "申込締切を延期します。", None),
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
