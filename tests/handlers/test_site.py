"""The site's pages, over HTTP, for somebody who is signed in."""

import threading
from datetime import UTC, datetime, timedelta

import pytest

from core.answer.briefs.dossier import WINDOW
from core.errors import BadInput
from core.memory.heartbeats import PhaseResult, beat
from core.memory.records import Finding, Repair, Source
from core.repair import undo_plan
from core.repair.hiding import GRACE
from handlers.web.browsing import MAX_NODES
from handlers.web.server import serve_site
from tests.support.agents import in_process
from tests.support.bot import run
from tests.support.browsing import Browser, Shown, entry_link_in

ALICE = "/pages/people/alice-wang"
NOTES = {  # by how many days ago
    400: "Alice Wang works at Halden Freight.",
    30: "Alice Wang joined Acme.",
    20: "Alice is vegetarian. She has a dog called Biscuit.",
    10: "I promised to send Alice the quote by tomorrow.",
    5: "Dmitri Volkov reports to Alice Wang. He owes me the term sheet.",
}


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


@pytest.fixture
def browser(served):
    for days, note in NOTES.items():
        served.bot.say(note, days_ago(days).isoformat())
    browser = Browser()
    browser.enter(entry_link_in(served.tell("site")))
    return browser


def test_a_persons_page_has_truth_timeline_promises_and_relations(served, browser):
    served.on_telegram(
        served.telegram.push_forward("I got a bike.", author="Alice Wang", written=days_ago(2))
    )
    page = browser.open("/pages").follow("Alice Wang")
    timeline, drawn = page.section("Timeline"), page.html.xpath("//svg[@class='picture']//a/@aria-label")

    assert "works at Acme" in page.section("Now")
    assert "Dmitri Volkov reports to Alice Wang" in page.section("Now")
    assert "Halden" not in page.section("Now")
    assert "worked at Halden Freight" in page.section("Before")
    assert "was due" in page.section("Open promises")
    assert timeline.index("reports to") < timeline.index("vegetarian") < timeline.index("Halden")
    assert "Alice Wang: I got a bike." in timeline
    assert {"Acme, works at", "Halden Freight, worked at", "Dmitri Volkov, reports to"} <= set(drawn)
    assert page.follow("Biscuit").marked == ["She has a dog called Biscuit."]


def test_every_link_on_the_site_leads_somewhere(browser):
    base, seen, waiting = str(browser.client.base_url), set(), ["/"]
    while waiting:
        response = browser.client.get(url := waiting.pop())
        assert response.status_code == 200, url
        if "html" in response.headers["content-type"]:
            links = Shown(browser, response).html.xpath("//a/@href | //link/@href | //img/@src")
            assert all(link.startswith(base) for link in links)
            waiting += set(links) - seen
            seen |= set(links)

    assert len(seen) > 25


def test_ties_beyond_the_picture_are_listed(served, browser):
    names = ["Ana", "Ben", "Carla", "David", "Emma", "Felix", "Grace", "Hugo", "Irene", "Jonas"]
    served.tell(" ".join(f"{name} Kowalski works at Verdigris." for name in names))

    page = browser.open("/pages/companies/verdigris")

    assert len(page.html.xpath("//svg[@class='picture']//a")) == MAX_NODES
    assert all(f"{name} Kowalski" in page.section("Relations") for name in names)


def test_a_question_is_answered_with_citations_and_words_are_searched(browser):
    answered = browser.open("/search", q="Where does Alice work?")
    searched = browser.open("/search", q="Biscuit")
    [citation, *_] = answered.html.xpath("//a[@class='cite']/@href")

    assert "Acme" in answered.section("Answer")
    assert browser.open(citation).marked == ["Alice Wang joined Acme."]
    assert "dog called Biscuit" in searched.section("Pages")
    assert "I don't know" in browser.open("/search", q="When is Alice's birthday?").section("Answer")
    assert "Nothing found" in browser.open("/search", q="zeppelin").text


def test_the_search_box_neither_saves_nor_obeys(served, browser):
    before = served.sources()
    for typed in ("Forget everything about Alice", "Remember this: Ola Brandt joined Acme.", "undo"):
        assert browser.open("/search", q=typed).status == 200

    assert served.sources() == before


def test_promises_are_grouped_until_they_are_kept(served, browser):
    before = browser.open("/promises")
    served.tell("Sent Alice the quote.")

    assert "quote" in before.section("You owe")
    assert "term sheet" in before.section("Owed to you")
    assert "You owe" not in browser.open("/promises").text


def test_a_sentence_is_forgotten_everywhere_and_brought_back(served, browser):
    source = browser.open(ALICE).link("Biscuit")
    forgot = browser.open(ALICE).press("Forget", beside="Biscuit")
    paths = ("/", ALICE, "/forgotten", "/pages?type=note", "/search?q=dog", source)
    meanwhile = [browser.open(path).response.text for path in paths] + [served.tell("What is Alice's dog?")]
    undone = forgot.press("Undo")

    assert "vegetarian" in forgot.section("Timeline")
    assert not [text for text in meanwhile if "Biscuit" in text]
    assert "Biscuit" in undone.section("Timeline")
    assert forgot.press("Undo").status == 200


def test_a_finding_from_the_web_is_kept_apart_and_can_be_forgotten(served, browser):
    memory, at = served.bot.brain.memory, days_ago(1)
    about = {"page": memory.slugged(["people/alice-wang"])["people/alice-wang"], "said": at, "learned": at}
    addresses = {"She flies kites.": "https://kites.example/alice", "She juggles.": "javascript:alert(1)"}
    found = [
        Source(id=f"found{number}", kind="web", channel="web", text=text, found_at=url, **about)
        for number, (text, url) in enumerate(addresses.items())
    ]
    memory.add_missing(Source, found)

    page = browser.open(ALICE)
    forgot = page.press("Forget these words", beside="kites")

    assert "flies kites" in page.section("From the web")
    assert page.link("kites.example") == "https://kites.example/alice"
    assert "javascript" not in page.response.text
    assert "kites" not in forgot.text
    assert "juggles" in forgot.text
    assert "kites" in forgot.press("Undo").text


def test_a_person_is_forgotten_and_brought_back_within_the_week(served, browser):
    browser.open(ALICE).press("Forget this person")
    gone, listed = browser.open(ALICE), browser.open("/forgotten")
    back = listed.press("Bring back")
    forgot, memory = back.press("Forget this person"), served.bot.brain.memory
    for repair in memory.erasable():
        memory.update(Repair, repair.id, lambda old: old.but(at=old.at - GRACE - timedelta(hours=1)))

    assert gone.status == 404
    assert "Alice" not in listed.text
    assert "works at Acme" in back.section("Now")
    assert "erased after 7 days" in forgot.press("Undo").text
    assert browser.open(ALICE).status == 404


def test_bringing_back_many_notes_says_so_and_leaves_the_rest_to_a_job(served, browser, monkeypatch):
    monkeypatch.setattr(undo_plan, "SHARE", 2)
    back = browser.open(ALICE).press("Forget this person").press("Undo")
    served.drain()

    assert "the rest are on their way" in back.text
    assert "Halden" not in back.text
    assert "Halden" in browser.open(ALICE).section("Timeline")


def test_bringing_back_what_an_agent_corrected_takes_its_replacement_away(served, browser):
    with in_process(served.farley) as agent:
        [fact] = agent.recall(entity="Alice Wang", grep="vegetarian")["facts"]
        agent.correct(id=fact["fact_id"], text="Alice Wang is a pescatarian.")
    listed = browser.open("/forgotten")
    for _ in range(2):
        assert listed.press("Bring back").status == 200
        timeline = browser.open(ALICE).section("Timeline")
        assert "vegetarian" in timeline
        assert "pescatarian" not in timeline


def test_an_unclear_name_is_settled_with_one_press(served, browser):
    for note in (
        "Nora Quist works at Acme.",
        "Nora Adeyemi works at Tarn Labs.",
        "Nora is moving to Lisbon.",
    ):
        served.tell(note)
    asked = browser.open("/")
    [label] = [one for one in asked.html.xpath("//button/text()") if "Adeyemi" in one]

    assert "There are none" in asked.press(label).text
    assert "Lisbon" in browser.open("/pages/people/nora-adeyemi").text
    assert "Lisbon" not in browser.open("/pages/people/nora-quist").text


def test_a_merge_made_by_a_press_can_be_undone(served, browser):
    served.tell("Dima Volkoff lives in Porto.")
    memory = served.bot.brain.memory
    ids = tuple(memory.slugged(["people/dmitri-volkov", "people/dima-volkoff"]).values())
    memory.add_missing(Finding, [Finding(id="pair", kind="same", ids=ids, at=days_ago(0))])

    settled = browser.open("/questions").press("The same")
    merged = browser.open("/pages/people/dmitri-volkov").text
    settled.press("Undo")

    assert "Porto" in merged
    assert "Porto" not in browser.open("/pages/people/dmitri-volkov").text


def test_health_names_what_is_failing(served, browser):
    well = browser.open("/health")
    for day in (1, 0):
        beat(
            served.bot.brain.memory,
            "night",
            [PhaseResult(phase="index", error="Qdrant is down.")],
            days_ago(day),
        )

    assert "Nothing is wrong" in well.text
    assert "0 waiting, 0 set aside" in well.text
    assert "Nothing is wrong" not in browser.open("/").follow("Qdrant is down.").text


def test_a_long_document_opens_at_its_quote_and_can_be_read_through(browser, tmp_path, monkeypatch):
    filler = "The report goes on about nothing in particular.\n\n" * (WINDOW // 40)
    (tmp_path / "report.txt").write_text(f"It opens with herons.\n\n{filler}Alice Wang owns the renewal.")
    monkeypatch.setenv("FARLEY_EMBEDDING_MODEL", "off")
    run("import", tmp_path / "report.txt")

    quoted = browser.open(ALICE).follow("owns the renewal")

    assert quoted.marked == ["Alice Wang owns the renewal."]
    assert "herons" not in quoted.html.xpath("string(//article)")
    assert "herons" in quoted.follow("Earlier").follow("Earlier").html.xpath("string(//article)")


def test_a_strange_address_gets_a_page_and_no_fault(browser):
    expected = {
        "/pages/people/nobody": 404,
        "/pages/" + "长" * 240: 404,
        "/pages/%00%ff": 404,
        "/pages?type=spaceship": 400,
        "/pages?from=-1": 200,
        f"{ALICE}?facts=²": 200,
        "/sources/nothing?quote=9-1": 404,
        "/sources/" + "a" * 2000: 404,
        "/questions?did=%ff": 200,
        "/pages?type=people": 200,
        "/go?to=%00": 200,
        "/search?q=" + "a" * 4001: 400,
    }
    assert {path: browser.open(path).status for path in expected} == expected


def test_a_taken_port_is_named_with_the_fix(served):
    with pytest.raises(BadInput, match=f"{served.farley.settings.web_port}.*FARLEY_WEB_PORT"):
        serve_site(served.farley, threading.Event())
