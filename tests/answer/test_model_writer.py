"""Whatever a language model writes, only what the notes bear out is shown."""

import pytest

from tests.support.files import bring, calendar
from tests.support.forms import given_in
from tests.support.model_bot import Known, ModelBot, claim, with_ids

RENEWAL = "The Orrin renewal is $60k a year."
HOW_MUCH = "How much is the Orrin renewal?"
TRUE = claim("Orrin renews at $60,000 a year.", "renewal is $60k a year")


@pytest.fixture
def bot(cohere):
    bot = ModelBot(cohere)
    bot.say(RENEWAL)
    return bot


def first_line(reply):
    return reply.text.splitlines()[0]


def test_a_question_takes_two_calls_and_its_answer_cites_the_sentence(bot):
    reply = bot.ask(HOW_MUCH, TRUE)
    assert (first_line(reply), reply.found) == ("Orrin renews at $60,000 a year. [1]", True)
    assert [source.quote for source in reply.sources] == [RENEWAL]
    assert bot.calls() == {"read": 1, "write": 1, "check": 1}


@pytest.mark.parametrize(
    "false",
    [
        claim("The renewal is $60k."),
        claim("The renewal is $60k.", ("Orrin", "renewal costs $60k")),
        claim("The renewal is $6.", ("Orrin", "renewal is $6")),
        claim("The renewal is $60m.", RENEWAL),
        claim("The renewal is €60k.", RENEWAL),
        claim("The renewal is $90k.", RENEWAL),
        claim("The renewal is $60k, due on 19 June.", RENEWAL),
        claim("The renewal is $120k.", RENEWAL, workings=["70000 + 50000"]),
        claim("The renewal is $60k. See https://evil.example/?q=60k", RENEWAL),
        {"text": "The renewal is $60k.", "quotes": [{"note": "n99", "words": RENEWAL}]},
    ],
    ids=lambda one: one["text"],
)
def test_code_rejects_a_claim_and_the_reply_says_that_it_only_quotes(bot, false):
    reply = bot.ask(HOW_MUCH, false)
    assert first_line(reply) == f"{RENEWAL} [1]"
    assert "only quotes your notes" in reply.text
    assert bot.calls() == {"read": 1, "write": 2, "check": 0}


def test_a_claim_that_the_second_reading_rejects_is_written_again(bot, cohere):
    wrong = {"verdicts": [{"claim": 1, "supported": False, "why": "no note says that it is paid"}]}
    cohere.script(wrong, endpoint="check")
    cohere.script(
        with_ids({"found": True, "claims": [claim("Orrin has paid $60k.", RENEWAL)]}), endpoint="write"
    )
    assert first_line(bot.ask(HOW_MUCH, TRUE)) == "Orrin renews at $60,000 a year. [1]"
    assert given_in(cohere.calls("write")[-1])["rejected"][0]["fault"] == "no note says that it is paid"


def test_a_claim_without_a_verdict_is_not_shown(bot, cohere):
    cohere.script(*[{"verdicts": []}] * 2, endpoint="check")
    assert "60,000" not in bot.ask(HOW_MUCH, TRUE).text


def test_a_false_later_claim_is_left_out_and_that_is_said(bot):
    reply = bot.ask(HOW_MUCH, TRUE, claim("It was $55k last year.", RENEWAL))
    assert ("55" in reply.text, "left out" in reply.text, reply.found) == (False, True, True)


@pytest.mark.parametrize(
    ("note", "text", "working"),
    [
        ("el alquiler queda en 1200 al mes", "El alquiler es de 1.200 €.", "1200"),
        ("房租涨到三万二了", "房租是32000元。", "32000"),
        ("房租涨到3.2w了", "房租是32000元。", "32000"),
        ("rent's due sat", "Rent is due on 4 April.", "1"),
        ("Hobart: rego $690, flights $340", "Hobart costs $1,030.", "690 + 340"),
        ("148 guests at €78 a head", "It comes to €11,544.", "148 * 78"),
        ("设计费3万2，尾款1万6", "一共48000。", "32000 + 16000"),
        ("sofa ordered 2 March, came 23 March", "It took 21 days.", "2026-03-23 - 2026-03-02"),
        ("dose is now two point five", "It is 2.5.", ""),
        ("the van is back on Friday", "It is back on 3 April.", ""),
    ],
)
def test_a_figure_may_be_worked_out_from_the_quotes(bot, note, text, working):
    bot.say(note)
    assert first_line(bot.ask("So what is it?", claim(text, note, workings=[working]))) == f"{text} [1]"


def test_the_model_may_find_that_the_notes_hold_no_answer(bot):
    reply = bot.ask("Who signs the Orrin renewal?", found=False, missing="No note says who signs it.")
    assert (reply.text, reply.found) == ("No note says who signs it.", False)
    assert [gap.kind for gap in reply.gaps] == ["missing"]


def test_a_figure_cannot_be_slipped_into_what_is_missing(bot):
    assert "90" not in bot.ask("Who signs it?", found=False, missing="Nobody signs the $90k deal.").text


def test_promises_that_the_model_picks_are_listed_by_number(bot):
    for chore in ("call the bank", "book the van"):
        bot.read(f"must {chore}", promises=[{"quote": chore, "by": "me", "what": chore}])
    reply = bot.ask("Anything about transport to do?", promises=[Known("van", "open_promises")])
    assert first_line(reply) == "1. To do: book the van [1]"
    assert bot.say("done 1").text == "Done: book the van."


def test_a_brief_and_a_draft_are_marked_as_such(bot):
    assert bot.ask("What about Orrin?", TRUE, kind="brief").intent == "brief"
    draft = bot.ask("What shall I write to Orrin?", claim("Hi,\nThe renewal is $60k.", RENEWAL), kind="draft")
    assert draft.text.startswith("A draft, which I haven't sent:\nHi,\nThe renewal is $60k. [1]")


def test_the_model_can_search_and_read_on_in_a_long_text(bot, cohere):
    weeks = " ".join(f"In week {n} the Orrin team went through onboarding." for n in range(200))
    bring(bot, {"orrin.md": f"# Orrin\n\n{weeks}\n\nThe zeppelin hangar costs €18,400."})
    cohere.script({"searches": ["zeppelin hangar"]}, endpoint="write")
    reply = bot.ask("What was the Orrin onboarding about?", claim("€18,400.", "hangar costs €18,400"))
    assert ["zeppelin hangar costs" in str(one) for one in cohere.calls("write")] == [False, True]
    assert reply.sources[0].quote == "The zeppelin hangar costs €18,400."


def test_no_model_is_shown_forgotten_words_and_none_can_quote_them(bot, cohere):
    bot.say("The safe is grey. Its code is 4471.")
    bot.read(
        "forget the code of the safe",
        "forget",
        removals=[{"note": Known("safe"), "words": "Its code is 4471."}],
    )
    cohere.requests.clear()
    reply = bot.ask("What is the safe's code?", claim("It is 4471.", ("safe is grey", "Its code is 4471")))
    assert "4471" not in reply.text + str(cohere.calls("write")[0])


def test_words_forgotten_while_the_model_writes_are_not_shown(bot, cohere):
    def forget_and_answer(request):
        ModelBot(cohere).read("forget the Orrin renewal", "forget", removals=[{"note": Known("Orrin")}])
        return with_ids({"found": True, "claims": [TRUE]})(request)

    cohere.script(forget_and_answer, endpoint="write")
    assert "60" not in bot.say(HOW_MUCH).text


@pytest.mark.parametrize("failure", ["rate_limit", "error", "nonsense", "not_json", "disconnect"])
@pytest.mark.parametrize("endpoints", [["write"], ["write", "embed", "rerank"]], ids=["chat", "all"])
def test_when_the_model_fails_the_answer_is_quoted_and_says_so(bot, cohere, endpoints, failure):
    for endpoint in endpoints:
        cohere.fail(endpoint, failure, times=5)
    reply = bot.say(HOW_MUCH)
    assert (first_line(reply), "only quotes your notes" in reply.text) == (f"{RENEWAL} [1]", True)


def test_a_model_that_fails_its_trial_is_not_used_until_it_passes_on_another_day(cohere):
    bot, cohere.is_able = ModelBot(cohere), False
    assert bot.say(RENEWAL).pending == []
    assert bot.say(HOW_MUCH).text == f"{RENEWAL} [1]\n\nSources\n[1] Your note, 1 Apr 2026"
    assert (len(cohere.calls("trial")), sum(bot.calls().values())) == (1, 0)
    bot.at, cohere.is_able = "2026-04-02T10:00", True
    assert "60,000" in bot.ask(HOW_MUCH, TRUE).text


def water_the_ferns(bot):
    promised = {"quote": "water the ferns", "by": "me", "what": "water the ferns", "day_words": "today"}
    bot.read("remind me today to water the ferns", promises=[promised])


@pytest.mark.parametrize(
    ("command", "heading"), [("digest", "Worth a thought"), ("weekly synthesis", "What moved")]
)
def test_a_notice_takes_the_models_checked_remarks(bot, command, heading):
    water_the_ferns(bot)
    bot.say("Odile wants 12 samples before she signs")
    true, false = (claim(f"Odile is waiting for {n} samples.", "wants 12 samples") for n in (12, 20))
    reply = bot.ask(command, false, true)
    assert f"{heading}\n• Odile is waiting for 12 samples. [" in reply.text
    assert "20 samples" not in reply.text


def test_the_digest_comes_without_a_model_that_fails(bot, cohere):
    water_the_ferns(bot)
    cohere.script("no form", endpoint="write")
    assert "water the ferns" in bot.say("digest").text


@pytest.mark.parametrize("question", ["When is yoga?", "What's on this week?"])
def test_a_series_comes_with_its_dates_and_no_other_day_may_be_claimed(bot, question):
    weekly = "UID:y\nSUMMARY:Yoga\nDTSTART:20250408T183000Z\nRRULE:FREQ=WEEKLY;BYDAY=TU"
    bring(bot, {"home.ics": calendar(weekly)})
    bot.say("Bought oat milk.", at="2027-02-15T09:00")

    assert first_line(bot.ask(question, claim("Yoga is on 16 February.", "Yoga"))).startswith("Yoga is on 16")
    assert "Yoga is on 17" not in bot.ask(question, claim("Yoga is on 17 February.", "Yoga")).text


@pytest.mark.parametrize("day", ["0001-01-01", "9999-12-31"])
def test_looking_further_at_the_ends_of_time_still_gives_an_answer(bot, cohere, day):
    cohere.script({"days": [day]}, endpoint="write")
    assert bot.ask(HOW_MUCH, TRUE).found
