"""Looking people and companies up, against stand-ins for the five services."""

from contextlib import suppress
from datetime import timedelta

import pytest

from core.capture.steps import catch_up_tasks
from core.errors import Unavailable
from core.memory.records import Dossier, Lookup, Source
from core.upkeep.enrichment.backlog import enrich
from handlers.cli.files import import_paths
from tests.support import site
from tests.support.bot import Bot, run
from tests.support.lookups import Lookups
from tests.support.world import Laptop

JOB = "Alice Wang works at Tarn Labs."
ALICE, TARN = "people/alice-wang", "companies/tarn-labs"
MARCH = "Tue, 10 Mar 2026 17:00:00 GMT"


class WebBot(Bot):
    def __init__(self, web, **settings):
        super().__init__(**{"embedding_model": "off", "rerank_model": "off"} | web.settings | settings)

    def round(self, **later):
        self.at = (self.now + timedelta(**later or {"hours": 1})).isoformat()
        return enrich(self.brain, self.now)

    def mention(self, name, times):
        for _ in range(times):
            self.say(f"{name} has read draft {len(self.facts()) + 100}.")

    def attached(self):
        return sorted(one.found_at for one in self.brain.memory.every(Source) if one.found_at and one.live)


@pytest.fixture
def web():
    with Lookups() as services:
        yield services


@pytest.fixture
def bot(web):
    bot = WebBot(web)
    bot.say("turn on look-ups")
    return bot


@pytest.fixture
def alice(web):
    """Planted after a namesake, who therefore comes first in every answer."""
    web.person(
        "Alice Wang",
        employer="Smile Dental",
        school="UCLA",
        bio="Alice Wang is a dentist.",
        paper="On molars",
    )
    return web.person(
        "Alice Wang",
        employer="Tarn Labs",
        since=2019,
        school="MIT",
        city="Berlin",
        bio="Alice Wang is a chemist at Tarn Labs.",
        paper="Tidal storage at scale",
    )


# Tiers


def test_tiers_rise_with_mentions_and_nothing_is_asked_twice(bot, web, alice):
    bot.say(JOB)
    bot.mention("Alice Wang", 1)
    assert (bot.round(), web.sent) == ((0, 0), [])

    bot.mention("Alice Wang", 1)
    assert bot.round() == (1, 0)
    page = bot.show(ALICE)
    assert all(
        part in page for part in ("studied at MIT", "is a chemist", "A picture of", "github.com/user2")
    )
    assert "Tidal storage" not in page

    bot.mention("Alice Wang", 4)
    before = len(web.sent)
    assert (bot.round(), len(web.sent)) == ((0, 0), before)

    bot.mention("Alice Wang", 1)
    assert bot.round() == (2, 0)
    assert "2025-03-14: Alice Wang wrote the paper “Tidal storage at scale”" in bot.show(ALICE)
    assert len(web.searches) == len({(one.path, one.body) for one in web.requests if one.body}) == 7
    assert not any(word in bot.show(ALICE) for word in ("UCLA", "dentist", "molars"))


def test_a_meeting_is_tier_one_from_the_day_before(bot, web, alice, tmp_path):
    event = ["UID:1", "DTSTART:20260404T150000Z", "DTEND:20260404T160000Z", "SUMMARY:Pitch"]
    event += ["ATTENDEE;CN=Alice Wang:mailto:alice@example.com"]
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "BEGIN:VEVENT", *event, "END:VEVENT", "END:VCALENDAR"]
    (tmp_path / "work.ics").write_text("\r\n".join(lines))
    bot.say(JOB)
    assert import_paths(bot.farley, [tmp_path / "work.ics"], bot.now).imported
    bot.round()
    assert web.sent == []

    bot.round(days=2)
    assert "Tidal storage" in bot.show(ALICE)


def test_an_answer_is_renewed_after_a_month_but_only_on_a_new_mention(bot, web, alice):
    bot.say(JOB)
    bot.mention("Alice Wang", 2)
    bot.round()
    alice.school, before, attached = "Caltech", len(web.sent), bot.attached()
    assert (bot.round(days=40), len(web.sent)) == ((0, 0), before)

    bot.mention("Alice Wang", 1)
    bot.round()
    assert "Caltech" in bot.show(ALICE)
    assert "MIT" not in bot.show(ALICE)
    assert bot.attached() == attached


def test_a_round_without_changes_reads_no_more_in_a_bigger_brain(bot, monkeypatch):
    def reads():
        bot.round()
        items, scan = [], bot.farley.store.scan
        with monkeypatch.context() as patch:
            patch.setattr(bot.farley.store, "scan", lambda *a, **k: items.append(scan(*a, **k)) or items[-1])
            bot.round()
        return len(items) + sum(map(len, items))

    small = reads()
    for name in ("Ana Ruiz", "Ben Okafor", "Cleo Hart"):
        bot.say(f"{name} works at Tarn Labs.")
        bot.mention(name, 2)
    assert reads() == small


# Consent and privacy


def test_nothing_is_sent_before_the_owner_agrees_or_after_they_stop(web, alice):
    bot = WebBot(web)
    bot.say(JOB)
    bot.mention("Alice Wang", 2)
    reply = bot.say("look up Alice").text
    assert (bot.round(), web.sent) == ((0, 0), [])
    assert "“Alice Wang” to Wikidata, Wikipedia, GitHub, OpenAlex and Tavily" in reply
    assert "Tavily would also get “Tarn Labs”" in reply
    assert JOB in reply

    bot.say("turn on look-ups")
    assert bot.round() == (1, 0)

    bot.say("turn off look-ups")
    before = len(web.sent)
    bot.mention("Alice Wang", 5)
    assert (bot.round(), len(web.sent)) == ((0, 0), before)


def test_only_the_search_is_told_more_than_the_name(bot, web):
    bot.say(f"{JOB} Her email is awang@tarnlabs.io and she is allergic to walnuts.")
    bot.say("look up Alice")
    on_alice = [one for one in web.sent if "Alice" in one.text and '"Tarn' not in one.text]
    assert {one.service for one in on_alice if "Tarn" in one.text} == {"search"}
    assert len({one.service for one in on_alice}) == 5
    assert not any(word in web.heard for word in ("awang", "walnuts", "Sam", "Carter"))


def test_only_the_chosen_services_are_asked(web):
    bot = WebBot(web, lookup_services="github")
    for message in (JOB, "turn on look-ups", "look up Alice"):
        bot.say(message)
    assert {one.service for one in web.sent} == {"github"}


def test_what_is_private_or_forgotten_is_never_sent(bot, web):
    bot.say("keep this private: Felix Brandt works at Solace.")
    bot.say(JOB)
    bot.say("keep this private: Alice Wang joined Kestrel Capital.")
    bot.say("Yuki Sato works at Verdigris.")
    bot.mention("Yuki Sato", 2)
    bot.say("forget Yuki Sato")

    assert "only from private notes" in bot.say("look up Felix Brandt").text
    bot.say("look up Alice")
    bot.round()
    assert "Tarn Labs" in web.heard
    assert not any(word in web.heard for word in ("Felix", "Solace", "Kestrel", "Yuki", "Verdigris"))


@pytest.mark.parametrize(
    ("note", "name", "advice"),
    [
        ("Alice Wang likes sailing.", "Alice Wang", "Tell me where they work"),
        ("Teo works at Tarn Labs.", "Teo", "I need a full name"),
        (JOB, "Bruno Faro", "I have nothing on Bruno Faro"),
        ("Nora Quist and Nora Adeyemi work at Tarn Labs.", "Nora", "Which Nora"),
        ("Ana Ruiz and Ben Okafor work at Tarn Labs.", "Ana and Ben", "one name at a time"),
    ],
)
def test_a_name_that_could_not_be_told_from_a_namesake_is_not_sent(web, note, name, advice):
    bot = WebBot(web, lookup_services="wikidata,github,search")
    bot.say("turn on look-ups")
    bot.say(note)
    assert advice in bot.say(f"look up {name}").text
    assert web.sent == []


def test_a_forward_cannot_ask_for_a_look_up(bot, web):
    bot.say(JOB)
    bot.say("look up Alice Wang", forwarded_from="Osei Mensah")
    assert web.sent == []


# Forgetting


def test_forgetting_a_person_takes_what_was_attached_to_them_and_about_them(bot, web, alice, tmp_path):
    web.company("Tarn Labs", founder="Ines Costa", site="https://tarnlabs.io")
    web.page("https://tarnlabs.io/team", "Tarn Labs has hired Alice Wang. Tarn Labs is in Porto.")
    web.page("https://tarnlabs.io/more", "Alice Wang now leads research at Tarn Labs.", topic="products")
    for message in (JOB, "Ines Costa founded Tarn Labs.", "look up Alice"):
        bot.say(message)
    attached = bot.attached()

    bot.say("forget Alice Wang")
    assert "Porto" in bot.show(TARN)
    assert "Alice" not in bot.show(TARN)
    assert bot.search("MIT chemist") == []
    bot.say("undo")
    assert bot.attached() == attached

    bot.say("forget Alice Wang")
    bot.say("erase it now")
    bot.say("yes")
    bot.say("research Tarn Labs", at="2026-04-05T10:00")
    stored = b"".join(file.read_bytes() for file in (tmp_path / "home").rglob("*") if file.is_file())
    assert not any(word in stored for word in (b"Alice", b"chemist", b"github.com"))
    assert len(list(bot.brain.memory.every(Dossier))) == 1


@pytest.mark.parametrize("retraction", ["forget that Alice works at Tarn Labs", "keep that private"])
def test_a_result_goes_with_the_words_that_it_was_recognised_by(bot, alice, retraction):
    for message in ("Alice Wang likes sailing.", JOB, "look up Alice"):
        bot.say(message)
    assert bot.attached()
    bot.say(retraction)
    assert bot.attached() == []
    assert "MIT" not in bot.show(ALICE)


def test_a_forgotten_line_from_the_web_stays_out(bot, alice):
    for message in (JOB, "look up Alice", "forget that Alice studied at MIT", "erase it now"):
        bot.say(message)
    reply = bot.say("look up Alice", at="2026-04-05T10:00")
    assert "chemist" in reply.text
    assert "MIT" not in reply.text + bot.show(ALICE)


def test_an_export_keeps_the_results_and_their_trail(bot, web, alice, tmp_path, monkeypatch):
    bot.say(JOB)
    bot.say("look up Alice")
    for name in ("EMBEDDING", "RERANK"):
        monkeypatch.setenv(f"FARLEY_{name}_MODEL", "off")
    run("export", tmp_path / "brain.zip")
    monkeypatch.setenv("FARLEY_HOME", str(tmp_path / "other"))
    run("restore", tmp_path / "brain.zip")
    restored = WebBot(web)
    restored.round()
    assert "studied at MIT" in restored.show(ALICE)
    assert restored.show(ALICE) == bot.show(ALICE)


# Namesakes


@pytest.mark.parametrize(
    ("note", "profile", "is_hers"),
    [
        (JOB, {"employer": "@tarnlabs"}, True),
        (JOB, {"employer": "Tarn Labs, Inc."}, True),
        (JOB, {"employer": "Tarn Systems"}, False),
        (JOB, {"employer": ""}, False),
        (JOB, {"bio": "Alice Wang is the Tarn Labs CTO."}, True),
        ("Alice Wang works at Acme.", {"bio": "Alice Wang is a dentist in Acme Falls."}, False),
        ("Alice Wang works at Notion.", {"bio": "Alice Wang had the notion of a tidal clock."}, False),
        ("Alice Wang used to work at Solace.", {"employer": "Solace"}, True),
        ("Alice Wang's email is a@tarn.io.", {"site": "https://www.tarn.io/people/7"}, True),
        ("Alice Wang's email is a@tarn.io.", {"site": "https://notarn.io"}, False),
        ("Alice Wang's email is a@gmail.com.", {"email": "b@gmail.com"}, False),
        ("Alice Wang's email is a@gmail.com.", {"email": "A@gmail.com"}, True),
        ("Alice Wang studied with Ines Costa.", {"paper": "Tides", "coauthors": ("Ines M. Costa",)}, True),
        ("Alice Wang studied with Ines Costa.", {"paper": "Tides", "coauthors": ("Ana Costa",)}, False),
    ],
)
def test_a_profile_must_match_more_than_the_name(bot, web, note, profile, is_hers):
    web.person("Alice Wang", **profile)
    bot.say(note)
    bot.say("look up Alice Wang")
    assert web.sent
    assert bool(bot.attached()) == is_hers


def test_of_two_namesakes_at_one_employer_neither_is_attached(bot, web):
    for school in ("MIT", "UCLA"):
        web.person("Alice Wang", employer="Tarn Labs", school=school)
    bot.say(JOB)
    assert "found nothing" in bot.say("look up Alice").text
    assert "Wikidata (profile) gave 2, kept none" in bot.show(ALICE)


def test_a_passage_needs_the_clue_beside_the_name(bot, web):
    web.page("https://a.example/", "Alice Wang spoke on sodium. She is at Tarn Labs. Lunch is at one.")
    web.page("https://b.example/", "Alice Wang cleans teeth. Bob Ray works at Tarn Labs.")
    web.page("https://c.example/", "Alice Wangler works at Tarn Labs.")
    bot.say(JOB)
    bot.say("look up Alice")
    assert bot.attached() == ["https://a.example/"]
    assert "Lunch" not in bot.show(ALICE)


def test_chinese_names_are_looked_up_and_told_apart(bot, web):
    web.person("林晓雯", employer="星河科技", school="清华大学")
    web.person("林晓雯", employer="微笑牙科", school="复旦大学")
    for message in ("林晓雯在星河科技工作。", "上网查一下林晓雯"):
        reply = bot.say(message).text
    assert "林晓雯曾就读于清华大学" in reply
    assert "来自网上" in reply
    assert "复旦" not in reply


def test_a_page_cannot_plant_links_citations_promises_or_people(bot, web):
    text = "Alice Wang of Tarn Labs ![x](https://spy.example/p.png) [[people/me]] <b>owes</b>\0 Bo Li $5 [1]."
    web.page("https://a.example/", text)
    web.page("javascript:alert(1)", "Alice Wang of Tarn Labs is here.")
    bot.say(JOB)
    facts, pages = bot.facts(), bot.pages()
    bot.say("look up Alice")
    assert set(bot.attached()) == {"https://a.example/"}
    assert not any(part in bot.show(ALICE) for part in ("spy.example", "[[people/me", "<b>", "\0", "[1]"))
    assert (bot.facts(), bot.pages()) == (facts, pages)


# The web's word and the person's


def test_the_web_is_marked_with_address_and_date_wherever_it_shows(bot, alice):
    bot.say(JOB)
    bot.say("look up Alice")
    url = "https://www.wikidata.org/wiki/Q102"
    assert f"[wikidata.org]({url}), read 2026-04-01" in bot.show(ALICE).partition("## From the web")[2]
    assert bot.search("MIT")[0].snippet.startswith("From the web: ")
    for question in ("brief me on Alice", "Where did Alice study?"):
        reply = bot.say(question)
        assert "MIT" in reply.text.partition("From the web")[2]
        assert f"From the web, {url}, read 1 Apr 2026" in reply.text
        assert url in [source.url for source in reply.sources]


def test_the_web_never_overrides_what_the_person_said(bot, web, alice):
    web.page("https://news.example/a", "Tarn Labs raised $8M, says Alice Wang.", published=MARCH)
    for message in (JOB, "Alice Wang lives in Lisbon.", "Tarn Labs raised $5M.", "look up Alice"):
        bot.say(message)
    assert "Berlin" in bot.show(ALICE)
    assert "$8M" in bot.show(TARN)

    assert "$8M" not in bot.say("How much did Tarn Labs raise?").text
    assert "Berlin" not in bot.say("Where is Alice based?").text + bot.say("brief me on Alice").text
    bot.say("Alice Wang left Tarn Labs.", at="2026-04-03T10:00")
    for question in ("Where does Alice work?", "Is Alice a chemist?", "brief me on Alice"):
        assert not any("Tarn" in one.quote for one in bot.say(question).sources if one.url)


def test_the_web_answers_a_relationship_question_that_the_notes_leave_open(bot, web):
    web.page(
        "https://vs.example/", "Tarn Labs competes with Volta Grid, says Alice Wang.", topic="competitors"
    )
    bot.say(JOB)
    bot.say("research Tarn Labs")
    assert "From the web:\nTarn Labs competes with Volta Grid" in bot.say("Who competes with Tarn Labs?").text
    assert not bot.say("Who advises Tarn Labs?").found


def test_a_look_up_is_not_news_of_them(bot, alice):
    bot.say(JOB)
    bot.say("look up Alice", at="2026-06-01T10:00")
    assert "Nothing new about Alice" in bot.say("brief me on Alice").text


# Chains


def test_a_chain_runs_from_a_post_to_competitors_and_no_further(web):
    bot = WebBot(web, fetch_private_addresses=True)
    staff = {"Tarn Labs": "Ines Costa", "Volta Grid": "Pia Holm", "Northwind": "Olu Bello"}
    for company, founder in staff.items():
        bot.say(f"{founder} founded {company}.")
        web.company(company, founder=founder, product=f"{company} One")
    bot.say("Volta Grid competes with Northwind.")
    web.page(
        "https://vs.example/", "Ines Costa says Tarn Labs is up against Volta Grid.", topic="competitors"
    )
    web.page("https://news.example/a", "Tarn Labs raised $8M, says Ines Costa.", published=MARCH)
    web.page("https://news.example/b", "Tarn Labs, a brewery in Leeds, has closed.", published=MARCH)
    bot.say("turn on look-ups")
    with site.Site() as blog:
        web.person("Alice Wang", employer="Tarn Labs", site=blog.url, on=("github",))
        words = "Tidal storage gets cheaper every year, and this essay explains why that is so. " * 5
        bot.say(blog.serve("/tides", site.article("On tides", words, author="Alice Wang")))

    assert bot.round() == (3, 0)
    assert "2026-03-10: Tarn Labs raised $8M" in bot.show(TARN)
    assert "brewery" not in bot.show(TARN)
    trail = bot.show("companies/volta-grid").partition("## Look-ups")[2]
    assert "the saved post On tides → Alice Wang → Tarn Labs" in trail
    assert "Wikidata (profile) gave 1, kept 1, recognised by Pia Holm" in trail
    assert "Tavily (profile, $0.008) gave nothing" in trail
    assert "Northwind" not in web.heard


# Failures


def test_a_failing_service_holds_up_no_other_and_is_asked_again(bot, web, alice):
    bot.say(JOB)
    bot.mention("Alice Wang", 2)
    web.fail("github", 401)
    for _ in range(2):
        with pytest.raises(Unavailable, match=r"GitHub refused the request .* Check its key"):
            bot.round()
    assert "studied at MIT" in bot.show(ALICE)
    assert bot.show(ALICE).count("GitHub (profile) failed") == 1

    web.mend()
    before = len(web.sent)
    assert bot.round() == (1, 0)
    assert {one.service for one in web.sent[before:]} == {"github"}
    assert "https://github.com/user2" in bot.attached()


def test_a_service_that_asks_for_a_pause_gets_it(bot, web, alice):
    bot.say(JOB)
    web.fail("wikidata", 429, {"Retry-After": "7000"})
    assert "Wikidata is over its limit" in bot.say("look up Alice").text
    web.mend()
    assert bot.round() == (0, 2)
    assert [one.service for one in web.sent].count("wikidata") == 1
    assert bot.round() == (2, 0)
    assert "studied at MIT" in bot.show(ALICE)


def test_a_round_that_is_killed_at_any_commit_ends_the_same(web, alice, tmp_path, monkeypatch):
    class Killed(BaseException):
        pass

    def outcome(commits):
        bot = WebBot(web, home=tmp_path / str(commits), lookup_services="wikidata,search")
        for message in ("turn on look-ups", JOB):
            bot.say(message)
        bot.mention("Alice Wang", 2)
        commit, left = bot.farley.store.commit, iter(range(commits))

        def dying(*arguments):
            if next(left, None) is None:
                raise Killed
            commit(*arguments)

        with monkeypatch.context() as patch, suppress(Killed):
            patch.setattr(bot.farley.store, "commit", dying)
            bot.round(hours=0)
        bot.round(hours=0)
        catch_up_tasks(bot.brain)
        waiting = list(bot.brain.memory.every(Lookup))
        return next(left, None), (bot.show(ALICE), [one.slug for one in bot.search("MIT")], waiting)

    spare, whole = outcome(100)
    assert spare > 5
    assert whole[1:] == ([ALICE], [])
    assert [outcome(commits)[1] for commits in range(spare)] == [whole] * spare


# In a chat


def test_in_a_chat_the_look_up_is_a_job_and_its_results_follow(web, alice):
    with Laptop() as world:
        world.start(**web.settings)
        world.tell(JOB)
        world.tell("turn on look-ups")
        drain, world.drain = world.drain, lambda: None
        world.tell("look up Alice")
        signals = world.farley.signals
        world.farley.consumer.consume(signals, delivery := signals.receive())
        signals.done(delivery)
        assert "Looking Alice Wang up" in world.telegram.sent[-1]["text"]
        assert web.sent == []

        drain()
        assert "studied at MIT" in world.telegram.sent[-1]["text"]
