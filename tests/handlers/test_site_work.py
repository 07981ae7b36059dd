"""Working in the site: talking, importing, ticking off, and putting things right."""

from datetime import UTC, datetime, timedelta

import pytest

from core.memory.records import Finding
from handlers.web import browsing, visiting
from tests.support.bot import run
from tests.support.browsing import Browser, entry_link_in, through_gateway
from tests.support.files import calendar

ALICE = "/pages/people/alice-wang"
MET = "Met Alice Wang, who runs engineering at Acme. I'll send her a quote by Friday."
NOTE = """# Roof

## Quotes

- [ ] Call the **roofer**
- See [[Gutters|the gutters]] and [the shop](https://shop.test/a) <b>now</b>

| Firm | Price |
|---|--:|
| Slate | 4,200 |

![plan](https://tracker.test/x.png) [bad](javascript:alert(1))
"""


@pytest.fixture
def browser(served):
    (browser := Browser()).enter(entry_link_in(served.tell("site")))
    return browser


def say(browser, text, **files):
    return browser.open("/talk").say(text, **files)


def mail(number, sender):
    headers = (
        f"From: {sender} <p{number}@x.test>\nTo: sam@home.test\nSubject: Re: Test\nMessage-ID: <{number}@x>"
    )
    return f"{headers}\nDate: Mon, {number} Mar 2026 09:00:00 +0000\n\nThe figure is {number}00.\n".encode()


@pytest.mark.parametrize("where", ["served", "deployed"])
def test_a_note_is_told_asked_about_and_undone(where, request):
    world = request.getfixturevalue(where)
    browser = Browser(through_gateway(world) if where == "deployed" else None)
    home = browser.enter(entry_link_in(world.tell("site")))

    receipt = home.say(MET)
    home.say(MET)  # a reload
    answer = receipt.say("Where does Alice work?", **{"gate.md": b"The gate code is 8830."})

    assert "How to begin" in home.text
    assert "You owe Alice Wang" in receipt.text
    assert browser.open(answer.html.xpath("//a[@class='cite']/@href")[0]).marked == [
        MET.partition(" I'll")[0]
    ]
    assert "8830" in world.tell("What is the gate code?")
    receipt.press("Undo")
    assert browser.open(ALICE).status == 404


def test_the_same_form_with_other_words_is_another_note(served, browser):
    page = browser.open("/talk")
    for note in ("The gate code is 8830.", "The shed key is under the pot."):
        page.say(note)
    assert len(served.sources()) == 2


def test_a_mark_of_privacy_covers_the_files_and_shows(browser):
    said = say(browser, "keep this private", **{"plan.md": b"Kay Lund is leaving Acme."})
    assert "agents won't see it" in said.text
    for path in ("/search?q=leaving", "/pages?type=note", "/search?q=Who is leaving Acme?"):
        assert browser.open(path).html.xpath("//span[.='private']"), path


def test_two_files_of_one_name_are_both_kept(browser):
    for words in (b"The gate code is 8830.", b"The shed key is under the pot."):
        say(browser, "", **{"notes.txt": words})
    assert "8830" in browser.open("/search", q="gate").text
    assert "pot" in browser.open("/search", q="shed").text


def test_that_means_the_files_as_well_as_their_caption(served, browser):
    say(browser, "Here are the notes from the board.", **{"p.md": b"The price goes up in May."})
    say(browser, "make that private")
    assert [one.private for one in served.sources()] == [True, True]


def test_a_page_with_its_own_words_is_not_dropped_as_just_a_word(browser):
    say(browser, "", **{"a.md": b"---\ntitle: Alice Wang\ntype: person\n---\nShe keeps bees."})
    page = browser.open("/pages", type="person").follow("Alice Wang")
    assert "words of its own" in page.press("Not a person", type="").text
    assert "bees" in browser.open("/search", q="bees").text


def test_the_job_form_repeats_no_private_firm(served, browser):
    for note in ("Met Alice Wang at the gym.", "Private: Alice Wang works at Zenith Labs."):
        say(browser, note)
    browser.open(ALICE).press("Correct the job", role="", firm="")
    browser.open(ALICE).press("Correct the job", role="CTO", firm="Zenith Labs")
    assert [one.private for one in served.sources() if "Zenith" in one.text] == [True, True]


def test_what_cannot_be_taken_is_named(browser, monkeypatch):
    assert "Skipped a.rtf" in say(browser, "", **{"a.rtf": b"{\\rtf1 x}"}).text
    monkeypatch.setattr(visiting, "MAX_UPLOAD", 1000)
    assert "at most 1,000 bytes" in say(browser, "", **{"a.md": b"x" * 1000}).text


def test_a_vault_is_rendered_and_its_links_work(browser):
    say(browser, "", **{"vault/Roof.md": NOTE.encode(), "vault/house/Gutters.md": b"They leak."})
    page = browser.open("/pages", type="note").follow("Roof")
    [words] = page.html.xpath("//div[contains(@class, 'rendered')]")

    assert words.xpath(".//h3/text() | .//strong/text() | .//td/text()") == [
        "Quotes",
        "roofer",
        "Slate",
        "4,200",
    ]
    assert "<b>now</b>" in words.text_content()
    assert not words.xpath(".//img | .//b | .//*[@style] | .//a[starts-with(@href, 'javascript')]")
    assert page.link("the shop") == "https://shop.test/a"
    assert "They leak." in page.follow("the gutters").text
    found = browser.open("/search", q="Slate").follow("Slate")
    assert ("Slate" in found.marked, len(found.html.xpath("//td"))) == (True, 2)


def test_a_transcript_has_its_speakers_and_times(browser):
    cues = [("00:05", "Ana Ruiz", "Shall we start?"), ("01:10", "Ben Cole", "The price stays.")]
    vtt = "WEBVTT\n\n" + "".join(
        f"00:{at}.000 --> 00:{at}.900\n<v {who}>{what}\n\n" for at, who, what in cues
    )
    say(browser, "", **{"2026-03-04 review.vtt": vtt.encode()})
    page = browser.open("/pages", type="calendar").follow("review")
    [words] = page.html.xpath("//div[contains(@class, 'plain')]")
    assert words.text_content().startswith("Attendees: Ana Ruiz, Ben Cole")
    assert words.xpath("span[@class='time']/text()") == ["0:05", "1:10"]
    assert [one.strip(": ") for one in words.xpath("span[@class='speaker']/text()")] == [
        "Ana Ruiz",
        "Ben Cole",
    ]


def test_mail_is_browsed_by_date_and_sender(browser, monkeypatch):
    say(
        browser,
        "",
        **{f"{n}.eml": mail(n, who) for n, who in [(2, "Ana Ruiz"), (9, "Ben Cole"), (5, "Eva Moss")]},
    )
    monkeypatch.setattr(browsing, "PAGES_LISTED", 2)
    first = browser.open("/pages").follow("Mail")
    assert first.text.index("9 Mar 2026 · Ben Cole") < first.text.index("5 Mar 2026 · Eva Moss")
    assert "Ana Ruiz" in first.follow("Next").text
    assert "Ben Cole" in first.follow("Next").follow("Previous").text
    assert "Ben Cole" not in first.follow("Oldest first").text
    assert browser.open("/pages/people/ana-ruiz").link("p2@x.test") == "mailto:p2@x.test"


def test_home_has_the_next_meeting_with_its_brief(browser):
    say(browser, MET)
    start = f"{datetime.now(UTC) + timedelta(days=1):%Y%m%dT%H%M%SZ}"
    event = f"UID:1\nSUMMARY:Pricing\nDTSTART:{start}\nATTENDEE;CN=Alice Wang:mailto:alice@acme.test"
    say(browser, "", **{"a.ics": calendar(event).encode()})
    assert all(part in browser.open("/").section("Next meetings") for part in ("Pricing", "runs engineering"))


@pytest.mark.parametrize(("button", "left"), [("Done", ""), ("Drop", ""), ("Move it", "due 5 Jan 2040")])
def test_a_promise_is_changed_with_a_press_and_that_is_undone(browser, button, left):
    say(browser, MET)
    before = browser.open("/promises")
    after = before.press(button, day="2040-01-05")
    before.press(button, day="2040-01-05")  # a double tap
    assert left in after.text if left else "Nothing is open" in after.text
    assert after.press("Undo").section("You owe") == before.section("You owe")


def test_a_name_and_a_job_are_put_right_and_that_is_undone(served, browser):
    say(browser, MET)
    fixed = browser.open(ALICE).press("Correct the job", role="Director, Sales", firm="Tern")
    assert "works at Tern, Director, Sales" in fixed.section("Now")
    assert "Acme" not in fixed.section("Now")
    assert "Before" not in fixed.text
    assert served.tell("Where does Alice work?").startswith("Tern")
    assert "works at Acme" in fixed.press("Undo").section("Now")
    assert "works at Acme, CTO" in browser.open(ALICE).press("Correct the job", role="CTO").section("Now")
    renamed = browser.open(ALICE).press("Rename", name="Alice Wong")
    assert str(renamed.response.url.path) == "/pages/people/alice-wong"
    assert renamed.press("Undo").response.url.path == ALICE


def test_two_pages_are_merged_by_name(browser):
    say(browser, MET)
    say(browser, "Met Ali Wong, who lives in Porto.")
    assert "No other person" in browser.open(ALICE).press("Merge", other="Nobody Known").text
    merged = browser.open(ALICE).press("Merge", other="ali wong")
    assert "Porto" in merged.section("Timeline")
    assert "Porto" not in merged.press("Undo").text


@pytest.mark.parametrize("type", ["", "company"])
def test_somebody_is_not_a_person_and_the_note_stays(served, browser, type):
    say(browser, "Met Harper Stone about the lease.")
    done = browser.open("/pages/people/harper-stone").press("Not a person", type=type)
    run("dream")
    assert "Harper" not in browser.open("/pages").text
    assert ("Harper" in browser.open("/pages", type="company").text) == bool(type)
    assert "Met Harper Stone" in browser.open("/search", q="lease").text
    done.press("Undo")
    assert "Met Harper Stone" in browser.open("/pages/people/harper-stone").section("Timeline")


def test_dates_keep_their_precision_and_an_old_job_is_listed_once(browser):
    for note in (
        "Alice Wang joined Halden in 2015.",
        "Alice Wang joined Acme in March 2021.",
        "Alice used to work at Halden.",
    ):
        say(browser, note)
    before = browser.open(ALICE).section("Before")
    assert ("from 2015 until Mar 2021" in before, before.count("Halden")) == (True, 1)


@pytest.mark.parametrize("choice", ["Nora Quist", "Neither"])
def test_an_answer_about_a_name_is_told_and_undone(browser, choice):
    for note in ("Nora Quist works at Acme.", "Nora Adeyemi works at Tarn.", "Nora is moving to Lisbon."):
        say(browser, note)
    asked = browser.open("/questions")
    answered = asked.press(choice)
    assert all(part in answered.text for part in ("Got it: that was", "There are none"))
    assert "another answer already" in asked.press("Nora Adeyemi").text
    assert ("Lisbon" in browser.open("/pages/people/nora-quist").text) == (choice != "Neither")
    again = answered.press("Undo")
    assert "Who is meant" in again.text
    again.press("Nora Adeyemi")
    assert "Lisbon" in browser.open("/pages/people/nora-adeyemi").text


@pytest.mark.parametrize("number", [0, 1])
def test_an_undone_answer_about_two_pages_is_asked_again(served, browser, number):
    say(browser, "Dmitri Volkov works at Acme. Dima Volkoff lives in Porto.")
    memory = served.bot.brain.memory
    ids = tuple(memory.slugged(["people/dmitri-volkov", "people/dima-volkoff"]).values())
    memory.add_missing(Finding, [Finding(id="pair", kind="same", ids=ids, at=datetime.now(UTC))])
    asked = browser.open("/questions")
    label = asked.html.xpath("//main//button/text()")[number]
    again = asked.press(label).press("Undo")
    assert again.html.xpath("//section//button/text()") == asked.html.xpath("//section//button/text()")
    assert "There are none" in again.press(label).text


def test_forgetting_twice_is_no_error_and_its_rows_differ(browser):
    say(browser, MET)
    say(browser, "Ben Cole lives in Porto.")
    page = browser.open(ALICE)
    twice = [page.press("Forget", beside="runs engineering") for _ in range(2)]
    browser.open("/pages/people/ben-cole").press("Forget", beside="Porto")
    rows = [row.text_content() for row in browser.open("/forgotten").html.xpath("//main//li")]
    assert [one.status for one in twice] == [200, 200]
    assert ["5 words" in row for row in rows] == [True, False]
    assert "Alice Wang" in rows[1]


def test_settings_are_saved_and_a_chat_is_linked(served, browser):
    saved = browser.open("/settings").press("Save", zone="Asia/Tokyo", digest_at="07:30", weekly=None)
    fields = saved.form("Save")[1]
    assert (fields["zone"], fields["digest_at"], fields["weekly"]) == ("Asia/Tokyo", "07:30", None)
    assert fields["digest"]
    assert saved.press("Save", zone="Moon/Base").status == 400
    code = saved.press("Link a chat or a phone").html.xpath("string(//p[@role='status'])").splitlines()[-1]
    assert "Linked" in served.tell(code, user=78)
