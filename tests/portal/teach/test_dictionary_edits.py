"""Whatever the order of edits, fields equal those of reading every page again, and an edit reads few pages."""

import pytest

from attrdict.editing import MergeError, ensure_attribute, merge, save_edited
from attrdict.models import Attribute
from attrdict.themes import open_theme
from extraction.values.kinds import Kind, read_value
from portal.jobs.models import Job, Task
from portal.jobs.queue import request_update, start_job
from portal.store import rules
from portal.store.models import Field, Record, Statement
from portal.store.resolving import resolve_fields
from portal.teach import growing
from portal.teach.learning import request_learning
from tests.support import call_page, stored_days, teapot_page

HALLS = [f"{tree} Hall" for tree in ("Aspen", "Birch", "Cedar", "Elm", "Fir")]
STORY = "<title>Day {n}</title><div><p class=where>We meet in <b>{hall}</b> at noon.</p></div>"
MAKERS = ["Aspen Works", "Birch Tools", "Cedar Forge", "Dogwood Mill", "Elm Foundry"]


def texts(attribute):
    return sorted(Field.objects.filter(theme=attribute.theme, attribute=attribute.key).values_list("text", flat=True))


@pytest.fixture
def edit(work):
    """Makes an edit, checks the result against reading all again, and gives how many pages it cost."""

    def fields(theme):
        return list(Field.objects.filter(theme=theme).order_by("record", "order").values_list("attribute", "text"))

    def run(attribute, **changes):
        theme = attribute.theme
        if attribute.pk:
            attribute.refresh_from_db()
        for name, value in changes.items():
            setattr(attribute, name, value)
        save_edited(attribute)
        rules.mark_changed_pages(theme)
        cost = theme.pages.filter(stale=True).count()
        work()
        after_edit = fields(theme)
        theme.pages.update(stale=True)
        theme.records.update(stale=True)
        work(request_update(theme))
        assert after_edit == fields(theme)
        return cost

    return run


@pytest.fixture
def hall(site, collect, work):
    """Grown from three seeds. Two more pages have no template: one names a seed, and one nothing."""
    theme = open_theme("days")
    pages = [STORY.format(n=n, hall=hall) for n, hall in enumerate(HALLS)]
    pages += ["<p>Lunch is at Ｙｅｗ Hall.", "<p>No lunch today."]
    collect(*(site.serve(f"/{n}/", f"<meta charset=utf-8>{page}") for n, page in enumerate(pages)), into=theme)
    attribute = ensure_attribute(theme, "Hall")
    attribute.seeds = "\n".join([*HALLS[:3], "Yew Hall"])
    save_edited(attribute)
    work(growing.start_growing(theme, [attribute], accept=True))
    assert texts(attribute) == [*HALLS, "Ｙｅｗ Hall"]
    return attribute


@pytest.fixture
def maker(site, collect, client, curator, work):
    theme = open_theme("shop")
    pages = (f"<h1>Kettle {n}</h1><p>Sturdy<p class=m>{name}<p>In stock" for n, name in enumerate(MAKERS))
    collect(*(site.serve(f"/shop/{n}.html", page) for n, page in enumerate(pages)), into=theme)
    for record, name, key in zip(theme.records.order_by("source"), MAKERS, ["", "maker", "maker"], strict=False):
        data = {"attribute": key, "new_title": "Maker", "text": name, "page": record.pages.get().pk}
        client.post(f"/records/{record.pk}/correct/", data)
    work()
    attribute = theme.attributes.get(key="maker")
    assert texts(attribute) == MAKERS
    return attribute


def test_grown_values_come_back_on_enabling(hall, edit):
    before = texts(hall)
    assert (edit(hall, enabled=False), texts(hall)) == (6, [])
    edit(hall, enabled=True)
    assert texts(hall) == before


@pytest.mark.parametrize("learns_meanwhile", [False, True])
def test_learned_values_come_back_on_enabling(maker, edit, work, learns_meanwhile):
    edit(maker, enabled=False)
    assert texts(maker) == []
    if learns_meanwhile:
        request_learning(maker.theme)
        work()
    edit(maker, enabled=True)
    assert texts(maker) == MAKERS


def test_grown_values_follow_a_merge_and_part_again(hall, edit):
    before, room = texts(hall), ensure_attribute(hall.theme, "Room")
    edit(hall, merged_into=room)
    assert (texts(room), texts(hall)) == (before, [])
    assert {key: sorted(own) for key, own in growing.accepted_values(hall.theme).items()} == {"room": HALLS[3:]}
    edit(hall, merged_into=None)
    assert (texts(room), texts(hall)) == ([], before)


def test_a_survivor_grows_from_the_seeds_and_decisions_of_both(hall, work):
    room = ensure_attribute(hall.theme, "Room")
    growing.decide([hall.values.get(text="Fir Hall")], "rejected")
    merge(room, [hall])
    job = work(growing.start_growing(hall.theme, [hall]))
    assert (job.tasks.get(step="grow").state, room.values.count()) == ("done", 0)
    assert "Fir Hall" not in texts(room)


def test_learned_values_follow_a_merge_and_part_again(maker, edit):
    brand = ensure_attribute(maker.theme, "Brand")
    edit(maker, merged_into=brand)
    assert texts(brand) == MAKERS
    edit(maker, merged_into=None)
    assert (texts(brand), texts(maker)) == ([], MAKERS)


def test_a_seed_costs_the_pages_that_hold_it_and_stops_filling_when_removed(hall, edit):
    seeds = hall.seeds
    assert (edit(hall, seeds="\n".join(HALLS[:3])), texts(hall)) == (1, HALLS)
    assert (edit(hall, seeds=seeds), len(texts(hall))) == (1, 6)
    assert edit(hall, title="Room") == 0


def test_a_listed_value_goes_and_comes_back_though_it_has_no_page(theme, edit):
    record = Record.objects.create(theme=theme, source="list", listed_name="MapConf 2027")
    value = read_value(Kind.PLACE, "Kobe, Japan")
    Statement.objects.create(record=record, attribute="venue", text="Kobe, Japan", value=value, origin="ccf-deadlines")
    resolve_fields(record)
    venue = theme.attributes.get(key="venue")
    edit(venue, enabled=False)
    assert texts(venue) == []
    edit(venue, enabled=True)
    assert texts(venue) == ["Kobe, Japan"]


@pytest.mark.parametrize("label", ["Poster deadline", "Poster deadline (AoE)"])
@pytest.mark.parametrize("kind", ["date", "text"])
def test_a_curators_name_wins_over_a_built_in_one_until_it_is_disabled(theme, call, edit, label, kind):
    record, _ = call(call_page(extra=f"<p>{label}: 9 April 2027")), call(call_page("Other 2027"))
    poster = Attribute(theme=theme, title="Poster deadline", kind=kind)
    assert (edit(poster), texts(poster)) == (1, ["9 April 2027"])
    assert stored_days(record) == ["2027-03-05"]
    edit(poster, enabled=False)
    assert stored_days(record, "other_dates") == ["2027-04-09"]


def test_a_name_added_to_a_built_in_attribute_wins_over_cues_but_not_over_brackets(theme, call, edit):
    demo = call(call_page(due=None, extra="<p>Demo deadline (AoE): 9 April 2027"))
    posters = call(call_page("Other 2027", due=None, extra="<p>Curtain falls (posters): 9 May 2027"))
    call(call_page("Third 2027"))
    paper = theme.attributes.get(key="paper_deadline")
    assert edit(paper, names=f"{paper.names}\nDemo deadline\nCurtain falls") == 2
    assert (stored_days(demo), stored_days(posters)) == (["2027-04-09"], [])


def test_precedence_between_two_holders_of_a_name_costs_their_pages(theme, call, edit):
    call(call_page(extra="<p>Dress code: Smart")), call(call_page("Other 2027"))
    first, second = (Attribute(theme=theme, title=title, names="Dress code") for title in ("Dress", "Attire"))
    edit(first), edit(second)
    assert (edit(second, precedence=999), texts(first), texts(second)) == (1, [], ["Smart"])


def test_marking_a_deadline_reads_no_page(theme, call, edit):
    call(call_page())
    assert edit(theme.attributes.get(key="registration_deadline"), is_deadline=True) == 0


def test_two_deadlines_of_one_value_each_are_not_merged(theme):
    paper, abstract = (theme.attributes.get(key=key) for key in ("paper_deadline", "abstract_deadline"))
    with pytest.raises(MergeError, match="one would replace the other"):
        merge(paper, [abstract])


@pytest.mark.parametrize(
    ("sort", "cue", "line"),
    [
        ("cues", "curtain + fall", "Curtains fell: 9 April 2027"),
        ("cues", "幕引き", "幕引き：2027年4月9日"),
        ("sentence_cues", '"shutters come down"', "The shutters come down on 9 April 2027, and we all go home."),
    ],
)
def test_a_cue_costs_the_pages_that_have_its_words_as_it_comes_and_goes(theme, call, edit, sort, cue, line):
    record, _ = call(call_page(due=None, extra=f"<p>{line}")), call(call_page("Other 2027", extra="<p>A fall."))
    paper = theme.attributes.get(key="paper_deadline")
    built_in = getattr(paper, sort)
    assert (edit(paper, **{sort: f"{built_in}\n{cue}"}), stored_days(record)) == (1, ["2027-04-09"])
    assert (edit(paper, **{sort: built_in}), stored_days(record)) == (1, [])


def test_the_same_pages_give_the_same_dictionary_in_any_order(call, work):
    def learned(name, numbers):
        theme = open_theme(name)
        for number in numbers:
            call(teapot_page(number), f"pot{number}", into=theme)
        work(start_job(theme, Job.Kind.UPDATE, [Task(step="rebuild")]))
        return sorted(theme.attributes.values_list("title", "names", "kind", "merit", "examples"))

    assert learned("pots", range(6)) == learned("kettles", (3, 5, 1, 4, 0, 2)) != []
