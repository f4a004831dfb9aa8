import pytest

from extraction.labels.announcements import find_announcements
from tests.support import days_in, reading_of


@pytest.mark.parametrize(
    "news",
    [
        "The hotel booking deadline has been extended to 2 April 2027.",
        "The workshop paper deadline has been extended to 2 April 2027.",
        "The paper deadline of our sister conference GeoDays 2027 has been extended to 26 March 2027.",
        "Authors may request an extension of the paper deadline until 19 March 2027.",
        "参加登録の締切を2027年4月2日まで延長しました。",
        "託児の締切を2027年4月2日まで延長しました。",
    ],
)
def test_the_extension_of_something_else_leaves_the_deadline(news):
    assert days_in(f"<h2>Dates</h2><p>Paper deadline: 5 March 2027<h2>More</h2><p>{news}") == ["2027-03-05"]


@pytest.mark.parametrize(
    "news",
    [
        "The MapConf 2027 paper deadline has been extended to 19 March 2027.",
        "Owing to many requests we have extended the deadline for full papers to 19 March.",
        "Papers can be sent until the extended deadline of 19 March 2027.",
        "The correct paper deadline is 19 March 2027, not 5 March 2027.",
        "Can't finish in time? The new deadline is 19 March 2027.",
        "MapConf 2027の論文投稿の締切を3月19日まで延長しました。",
    ],
)
def test_its_own_extension_moves_it(news):
    assert days_in(f"<h2>Dates</h2><p>Paper deadline: 5 March 2027<h2>More</h2><p>{news}") == ["2027-03-19"]


CHANGES = """Extended|Postponed|New:|New deadline|Rescheduled|Relocated|Moved|Changed|Brought|We bring it|Pushed|Shifted
Correction|Erratum|It should read|It should have been|Instead of that|Rather than that|It is now|This, not that
Prolonged|More time|Extra days|Additional weeks|It stays open until|延長|延期|変更|訂正|正しくは|誤り|繰り上げ|前倒し
早めて|引き続き来週まで"""


@pytest.mark.parametrize("words", CHANGES.replace("\n", "|").split("|"))
def test_the_quick_search_passes_over_no_word_of_change(words):
    reading = reading_of(f"<p>{'İ' * 40}<p>{words} to 19 March 2027")
    assert [each.pair for each in find_announcements(reading) if each.pair] == [reading.pairs[0]]
