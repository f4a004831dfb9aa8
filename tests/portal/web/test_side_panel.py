import lxml.html
import pytest

from tests.support import call_page


@pytest.mark.parametrize("deadline", ["Paper deadline: 5 March 2027", ""])
def test_the_deadline_comes_first_even_when_it_is_last_in_the_page_or_missing(client, call, deadline):
    record = call(call_page().replace("Paper deadline", "Brochure").replace("</body>", "") + f"<p>{deadline}")
    panel = lxml.html.fromstring(client.get(record.get_absolute_url()).text)
    assert panel.xpath("//dl[@class='found']//dt")[0].text_content() == "Paper deadline"
