"""What a link opens and what it doesn't, and the requests that the site refuses."""

import re
import socket
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from core.chat.access.passes import LINK_LIFE, TICKET_LIFE, VISIT_LIFE
from core.memory.records import Fact
from core.replies import Link, Reply
from core.signals import Address
from tests.support.bot import run, spare_port
from tests.support.browsing import Browser, entry_link_in, links_of, serving_site
from tests.support.slack import ADA, GENERAL
from tests.support.telegram import USER, refusal

OTHER = 77  # a second person on Telegram, with a brain of their own
NOTE = "🚀 Lunch with Alice Wang. The gate word is marzipan. She was late."


def cited(world, question="What is the gate word?", **options):
    world.tell(question, **options)
    return links_of(world.telegram.sent[-1])["[1]"]


def signed_in(world, **options):
    (browser := Browser()).enter(entry_link_in(world.tell("site", **options)))
    return browser


@contextmanager
def later(by):
    with patch("handlers.web.visiting.datetime") as clock:
        clock.now.return_value = datetime.now(UTC) + by
        yield


def test_a_citation_opens_its_source_with_the_quote_marked_and_nothing_else(served):
    served.tell(NOTE)
    served.tell("Alice is interviewing at Solace.")
    link, browser = cited(served), Browser()

    page = browser.open(link)

    assert page.marked == ["The gate word is marzipan."]
    assert "She was late" in page.text
    assert "Solace" not in page.text
    assert (page.html.xpath("//a/@href"), list(browser.client.cookies)) == ([], [])
    assert set(links_of(served.telegram.sent[-1]).values()) == {link}
    assert browser.open(f"{served.farley.settings.site_url}/pages/people/alice-wang").status == 401


def test_no_part_of_a_citation_can_be_swapped(served):
    for user, word in ((OTHER, "nougat"), (USER, "marzipan")):
        served.tell(f"The gate word is {word}", user=user)
    served.tell("The offsite is in Porto, as agreed")
    mine, second, theirs = (
        link.split("/")
        for link in (cited(served), cited(served, "Where is the offsite?"), cited(served, user=OTHER))
    )
    mixed = {
        "/".join([*mine[:place], other[place], *mine[place + 1 :]])
        for other in (second, theirs, ["é"] * len(mine))
        for place in range(len(mine) - 4, len(mine))
    } - {"/".join(mine)}

    assert len(mixed) >= 10
    assert {Browser().open(link).status for link in mixed} == {404}


def test_a_citation_ends_with_its_week_its_words_or_its_bearer(served):
    served.tell(NOTE)
    link, browser = cited(served), Browser()
    with later(LINK_LIFE):
        in_time = browser.open(link).status
    with later(LINK_LIFE + timedelta(days=1, seconds=1)):
        too_late = browser.open(link).status
    served.tell("Forget the gate word")
    partly = browser.open(link)
    served.tell("Forget everything about Alice")
    wholly = browser.open(link).status
    served.farley.directory.allowed["telegram"] = [str(OTHER)]

    assert (in_time, too_late, wholly, browser.open(link).status) == (200, 404, 410, 404)
    assert "marzipan" not in partly.response.text
    assert "changed or forgotten" in partly.text


def test_a_citation_follows_an_edit(served):
    said = served.telegram.push_text("The gate word is marzipan. Bring a coat.")
    served.on_telegram(said)
    link = cited(served)
    served.on_telegram(served.telegram.push_edit(said, "Doors open at six. The gate word is marzipan."))

    page = Browser().open(link)

    assert page.marked == ["The gate word is marzipan."]
    assert "coat" not in page.text


def test_on_slack_each_citation_opens_the_brain_that_it_came_from(served):
    slack = served.slack
    served.on_slack(slack.mention("remember this: the offsite is in Porto", user=ADA, room=GENERAL))
    served.on_slack(slack.say("The offsite is in a castle"))
    served.on_slack(slack.say("Where is the offsite?"))
    elements = slack.sent[-1]["blocks"][0]["elements"][0]["elements"]

    opened = [Browser().open(one["url"]).marked[0] for one in elements if one.get("text") == "[1]"]

    assert [words.split()[-1] for words in opened] == ["castle", "Porto"]


def test_links_survive_splitting_and_a_reply_survives_its_links(world):
    text, to = "🚀 " * 2000 + "See [1]", Address(channel="telegram", room=str(USER))
    link = Link(start=len(text) - 3, end=len(text), url="http://127.0.0.1:8788/cited")
    world.farley.telegram.send(to, Reply(intent="ask", text=text, links=[link]))
    world.telegram.failures = [refusal(400, "Bad Request: wrong HTTP URL")]
    world.farley.telegram.send(
        to, Reply(intent="ask", text="[1]", links=[Link(start=0, end=3, url=link.url)])
    )

    assert list(map(links_of, world.telegram.sent)) == [{}, {"[1]": link.url}, {}]


def test_an_entry_link_works_once_and_a_preview_does_not_spend_it(served):
    link, first, second = entry_link_in(served.tell("/site")), Browser(), Browser()
    form = second.open(link).form("Come in")
    with later(TICKET_LIFE + timedelta(seconds=1)):
        too_late = first.open(link).status

    home = first.enter(link)

    assert (too_late, home.status, second.post(*form).status, second.open(link).status) == (
        410,
        200,
        410,
        410,
    )
    assert first.open(link).status == 200
    assert "HttpOnly" in home.response.history[0].headers["set-cookie"]
    with later(VISIT_LIFE + timedelta(seconds=1)):
        assert first.open("/").status == 401


def test_an_entry_link_is_never_sent_where_others_could_read_it(served):
    replies = [
        served.tell("/site", chat=-100),
        served.on_slack(served.slack.mention("site")),
        served.text("site"),
    ]
    assert all("private chat" in reply for reply in replies)


def test_the_command_line_lets_the_owner_in_and_signs_everything_out(served, monkeypatch):
    monkeypatch.setenv("FARLEY_WEB_PORT", str(served.farley.settings.web_port))
    served.tell(NOTE)
    link, browser, others = cited(served), Browser(), signed_in(served, user=OTHER)

    with patch("click.launch") as launch:
        printed = run("site", "--open").stdout.strip()
    home = browser.enter(printed)
    run("site", "--sign-out")

    launch.assert_called_once_with(printed)
    assert "Alice Wang" in home.text
    assert [browser.open("/").status, browser.open(link).status, others.open("/").status] == [401, 404, 200]


def test_signing_out_ends_the_visit_and_not_just_its_cookie(served):
    here, elsewhere = signed_in(served), signed_in(served)
    kept = dict(here.client.cookies)
    here.open("/").press("Sign out")
    here.client.cookies.update(kept)
    statuses = [here.open("/").status, elsewhere.open("/").status]
    signed_in(served).open("/").press("Sign out everywhere, and end my links")

    assert [*statuses, elsewhere.open("/").status] == [401, 200, 401]


def test_a_visitor_reaches_nothing_of_another_brain(served):
    for note in (
        NOTE,
        "Nora Quist works at Acme.",
        "Nora Adeyemi works at Tarn Labs.",
        "Nora moved to Lisbon.",
    ):
        served.tell(note)
    served.tell("I owe Alice a nougat. Alice has a secret.")
    owner, other = signed_in(served), signed_in(served, user=OTHER)
    undo = owner.open("/pages/people/alice-wang").press("Forget", beside="secret").form("Undo")
    page, questions = owner.open("/pages/people/alice-wang"), owner.open("/questions")
    choice = questions.form(questions.html.xpath("string(//section//button)"))
    proof, memory = other.open("/").form("Sign out")[1], served.bot.brain.memory
    before = list(memory.every(Fact))

    paths = [
        "/",
        "/pages",
        "/pages?type=note",
        "/promises",
        "/questions",
        "/forgotten",
        "/search?q=gate+word",
    ]
    read = [other.open(path) for path in (*paths, page.response.url, page.link("Lunch"))]
    by_source = "/forget", {"source": cited(served).split("/")[-3]}
    for action, fields in (by_source, page.form("Forget"), page.form("Forget this person"), undo, choice):
        read.append(other.post(action, fields | proof))

    assert [one.status for one in read[len(paths) :]] == [404] * 6 + [200]
    assert not [
        word
        for one in read
        for word in ("Lunch", "nougat", "Nora", "marzipan", "Bring back")
        if word in one.text
    ]
    assert list(memory.every(Fact)) == before
    assert other.open(cited(served)).html.xpath("//a/@href") == []


def test_without_a_visit_every_page_and_form_is_refused(served):
    served.tell(NOTE)
    page, stranger = signed_in(served).open("/pages/people/alice-wang"), Browser()
    stranger.client.cookies.set("farley", "0" * 40)

    assert {stranger.open(link).status for link in page.html.xpath("//a/@href")} == {401}
    assert {stranger.post(form.action, dict(form.fields)).status for form in page.html.forms[1:]} == {401}


def test_a_write_from_another_site_changes_nothing(served):
    served.tell(NOTE)
    browser, others_proof = signed_in(served), signed_in(served).open("/").form("Sign out")[1]["proof"]
    action, fields = browser.open("/pages/people/alice-wang").form("Forget this person")
    origins = [{"sec-fetch-site": site} for site in ("cross-site", "same-site")]
    origins += [{"origin": origin} for origin in ("http://127.0.0.1:1", "null")]

    refused = [browser.post(action, fields | {"proof": proof}) for proof in ("", "é" * 64, others_proof)]
    refused += [browser.post(action, fields, **headers) for headers in origins]

    assert {one.status for one in refused} == {403}
    assert browser.open(action, **fields).status == 405
    assert browser.open("/pages/people/alice-wang").status == 200


def test_another_site_can_neither_sign_a_browser_in_nor_make_it_search(served):
    served.tell(NOTE)
    browser, elsewhere = signed_in(served), {"sec-fetch-site": "cross-site"}

    assert Browser().post(entry_link_in(served.tell("site")), {}, **elsewhere).status == 403
    assert "Lunch" not in browser.client.get("/search?q=Alice", headers=elsewhere).text


def test_it_listens_on_loopback_and_answers_only_to_its_own_names(world):
    world.start(web_port=(port := spare_port()), web_url="https://brain.example")
    hosts = ["evil.example", f"127.0.0.1.evil.example:{port}", f"localhost:{port}", "brain.example"]
    with patch("socket.create_server", wraps=socket.create_server) as bind, serving_site(world.farley):
        get = Browser().client.get
        statuses = [get(f"http://127.0.0.1:{port}/", headers={"host": host}).status_code for host in hosts]

    bind.assert_called_once_with(("127.0.0.1", port))
    assert statuses == [400, 400, 401, 401]
    assert entry_link_in(world.tell("site")).startswith("https://brain.example/enter/")


def test_an_oversized_form_is_refused(served):
    assert signed_in(served).post("/forget", {"facts": "a" * 200_000}).status == 413


def test_logs_hold_no_key_and_no_words_even_after_a_fault(served, caplog):
    served.tell(NOTE)
    link, entry, browser = cited(served), entry_link_in(served.tell("site")), Browser()
    browser.enter(entry)
    browser.open(link)
    with patch("handlers.web.browsing.dossier", side_effect=KeyError("marzipan")):
        fault = browser.open("/pages/people/alice-wang")
    logged = " ".join(one.getMessage() for one in caplog.records if not one.name.startswith("http"))

    assert (fault.status, "KeyError" in logged) == (500, True)
    keys = [
        entry.rpartition("/")[2],
        link.rpartition("/")[2].partition("#")[0],
        browser.client.cookies["farley"],
    ]
    assert not [word for word in [*keys, "marzipan", "alice"] if word in logged + fault.text]


def test_only_the_owner_is_shown_the_deployments_queues(served):
    for user, shown in ((USER, True), (OTHER, False)):
        assert ("set aside" in signed_in(served, user=user).open("/health").text) == shown
        assert ("set aside" in served.tell("/status", user=user)) == shown


def test_signing_out_everywhere_ends_what_came_from_telegram_and_from_slack(served):
    served.tell("The gate code is 8830.")
    served.tell("What is the gate code?")
    citations = [links_of(served.telegram.sent[-1])["[1]"]]
    served.on_slack(served.slack.say("What is the gate code?"))
    citations += re.findall(r"http[^ ']*/cited/[^ ']*", str(served.slack.sent[-1]))[:1]
    offers = served.tell("site"), served.on_slack(served.slack.say("site"))
    entries = [re.search(r"http[^ <>|]*/enter/\w+", one)[0] for one in offers]
    browsers = [Browser(), Browser()]
    homes = [browser.enter(link) for browser, link in zip(browsers, entries, strict=True)]
    assert [Browser().open(link).marked for link in citations] == [["The gate code is 8830."]] * 2
    assert ["8830" in home.text for home in homes] == [True, True]

    homes[1].press("Sign out everywhere, and end my links")

    assert [browser.open("/").status for browser in browsers] == [401, 401]
    assert [Browser().open(link).status for link in citations] == [404, 404]
