import pytest

from tests.support import days_in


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
