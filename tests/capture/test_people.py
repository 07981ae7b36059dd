"""One page for each person, and putting that right by talking."""

import pytest

from tests.support.bot import run_json


def sentences_on(bot, slug):
    memory = bot.brain.memory
    return {fact.quote for fact in memory.timeline(memory.page(memory.slugged([slug])[slug]))}


def test_a_bare_name_that_two_share_is_saved_and_asked_about(plain_bot):
    bot = plain_bot
    bot.say("Nora Quist is a lawyer at Bexley.")
    bot.say("Nora Adeyemi runs the bakery downstairs.")

    receipt = bot.say("Nora is moving to Lisbon.")

    assert "Nora Quist or Nora Adeyemi" in receipt.text
    assert bot.search("Lisbon")
    assert "Lisbon" not in bot.show("people/nora-quist") + bot.show("people/nora-adeyemi")

    bot.say("the lawyer")

    assert "lives in [[places/lisbon|Lisbon]]" in bot.show("people/nora-quist")
    assert "Lisbon" not in bot.show("people/nora-adeyemi")


def test_duplicates_are_offered_merged_unmerged_and_then_left_alone(plain_bot):
    bot = plain_bot
    bot.say("Teo likes climbing. Teo has a greyhound.")
    offer = bot.say("Teo Marchetti is the CFO at Volta. He hates phone calls. He grew up by a lake.")
    assert "Is Teo the same person as Teo Marchetti?" in offer.text

    bot.say("yes")
    assert len(sentences_on(bot, "people/teo-marchetti")) == 5
    assert "greyhound" in bot.show("people/teo")  # the old slug leads on

    bot.say("undo")
    assert [len(sentences_on(bot, f"people/{slug}")) for slug in ("teo", "teo-marchetti")] == [2, 3]

    bot.say("Teo and Teo Marchetti are different people")
    assert bot.say("Teo Marchetti plays the oboe.").gaps == []
    assert bot.say("Teo is learning Greek.").entities[0].slug == "people/teo"


def test_two_people_under_one_name_are_split_by_describing_them(plain_bot):
    bot = plain_bot
    bot.say("Maria Garcia is a nurse at Oakfield Hospital.")
    bot.say("Maria Garcia coaches the rowing team.")

    bot.say("Maria Garcia the nurse and Maria Garcia from rowing are different people")
    assert "rowing" not in bot.show("people/maria-garcia")
    assert "rowing" in bot.show("people/maria-garcia-2")

    bot.say("undo")
    assert bot.titles("person").count("Maria Garcia") == 1
    assert "rowing" in bot.show("people/maria-garcia")


def test_a_renamed_page_answers_to_both_names(plain_bot):
    plain_bot.say("Teo Marchetti is the CFO at Volta.")

    plain_bot.say("rename Volta to Ampere Energy")

    assert plain_bot.titles("company") == ["Ampere Energy"]
    assert plain_bot.say("who works at Volta?").entities[0].title == "Teo Marchetti"


def test_names_that_differ_by_a_letter_or_a_digit_stay_apart(plain_bot):
    for text in ["Jon Eriksen works at Studio 54.", "Jan Eriksen works at Studio 55."]:
        plain_bot.say(text)

    assert {"Jan Eriksen", "Jon Eriksen"} <= set(plain_bot.titles("person"))
    assert plain_bot.titles("company") == ["Studio 54", "Studio 55"]


def test_a_name_used_before_it_had_a_page_joins_that_page(plain_bot):
    plain_bot.say("We lost the deal to Tessel.")
    plain_bot.say("Ana Ruiz works at Tessel.")

    assert "We lost the deal to Tessel." in plain_bot.show("companies/tessel")


def test_a_misspelt_name_in_a_question_is_still_found(plain_bot):
    plain_bot.say("Siobhan Keel is the treasurer at Marlowe Trust.")

    assert "treasurer" in plain_bot.say("brief me on Siobahn Keel").text


@pytest.mark.parametrize(
    ("query", "first"),
    [("Siobahn Keel", "Siobhan Keel"), ("who invested in Kelpwroks?", "Ana Ruiz")],
)
def test_a_search_with_a_misspelt_name_puts_the_page_first(plain_bot, query, first):
    plain_bot.say("Siobhan Keel founded Kelpworks.")
    plain_bot.say("Ana Ruiz invested in Kelpworks.")

    assert plain_bot.search(query)[0].title == first


def test_small_talk_questions_and_echoes_add_nothing(bot):
    bot.say("Pavel is vegetarian")
    bot.say("thanks!")
    answer = bot.say("is Pavel vegan?")

    for _ in range(20):
        bot.say(answer.text)

    assert [fact.quote for fact in bot.facts()] == ["Pavel is vegetarian"]
    assert len(bot.pages("note")) == 1


def test_the_newest_mention_is_in_the_brief_however_many_are_older(plain_bot):
    bot = plain_bot
    bot.say("Orla Finch is the buyer at Hartwell Foods.", at="2026-01-01T09:00")
    for day in range(1, 26):
        bot.say(
            f"Orla Finch reviewed batch {day} of the samples and sent long remarks on it.",
            f"2026-02-{day:02}T09:00",
        )
    bot.say("Orla moved the launch to 12 June.", at="2026-03-30T09:00")

    brief = bot.say("what should I know before meeting Orla?").text

    assert "moved the launch to 12 June" in brief
    assert "buyer at Hartwell Foods" in brief


def test_a_page_has_the_truth_on_top_and_a_sourced_timeline(plain_bot):
    bot = plain_bot
    bot.say("Ravi Shah works at Zeta Labs.", at="2026-01-05T09:00")
    bot.say("Ravi joined Kelp Systems as CTO.", at="2026-03-10T09:00")

    now, before, timeline, links, _ = bot.show("people/ravi-shah").split("## ")[1:]

    assert "works at [[companies/kelp-systems|Kelp Systems]], CTO, from 10 Mar 2026" in now
    assert "worked at [[companies/zeta-labs|Zeta Labs]], until 10 Mar 2026" in before
    assert "- 2026-01-05: Ravi Shah works at Zeta Labs. ([[notes/2026-01-05-" in timeline
    assert "companies/zeta-labs" in links


def test_tags_are_normalised_and_one_can_stand_for_another(plain_bot):
    plain_bot.say("Read two papers on pruning #ML")
    plain_bot.say("The survey is worth a second look #MachineLearning")

    plain_bot.say("#ml is the same as #machine-learning")

    assert len(run_json("list", "--tag", "ML")["pages"]) == 2
    assert len(run_json("list", "--tag", "machine-learning")["pages"]) == 2


def test_a_name_that_comes_up_never_retitles_or_moves_an_imported_page(plain_bot, tmp_path):
    notes = {
        "companies/acme.md": "# Acme\n\nBuilds robots.",
        "companies/orbital.md": "# ORBITAL\n\nBuilds rockets.",
        "companies/tern-1.md": "# Tern Solutions\n\nBuilds boats.",
        "people/teo.md": "# Teo\n\nTeo works at Acme.",
    }
    for name, text in notes.items():
        (path := tmp_path / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    run_json("import", tmp_path / "notes")

    for note in ("Teo Marchetti works at Acme Solutions.", "Ana Ruiz left Orbital and joined Tern."):
        plain_bot.say(note)
    plain_bot.say("Bo Lind works at Acme Labs.")

    titles = {page.slug: page.title for page in plain_bot.pages() if page.type != "note"}
    assert [titles.get(name[:-3]) for name in notes] == ["Acme", "ORBITAL", "Tern Solutions", "Teo"]
    assert "Teo Marchetti works at Acme Solutions." in sentences_on(plain_bot, "people/teo")
    assert "Teo Marchetti works at Acme Solutions." in sentences_on(plain_bot, "companies/acme")
    assert titles["companies/acme-labs"] == "Acme Labs"


def test_the_old_name_does_not_undo_a_renaming(plain_bot):
    plain_bot.say("Ana Ruiz works at Tern Systems.")
    plain_bot.say("Rename Tern Systems to Tern.")
    plain_bot.say("Bo Lind joined Tern Systems.")
    assert plain_bot.titles("company") == ["Tern"]
