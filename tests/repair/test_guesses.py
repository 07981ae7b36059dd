"""A guess destroys nothing: chores, erasing, and repairs that touch only the words that were meant."""

import pytest

from core.chat.dialogue import router
from core.memory.records import Source
from core.repair.retraction import undoable
from handlers.cli.files import terminal_message


def held(bot):
    sources = sorted(bot.brain.memory.every(Source), key=lambda one: one.learned)
    return [one.readable for one in sources if one.live]


def told(bot, *messages):
    return [bot.say(message) for message in messages][-1]


@pytest.mark.parametrize(
    ("note", "chore"),
    [
        ("The old laptop has the tax returns.", "Erase the old laptop now"),
        ("The staging server password is hunter2", "Remove the staging server on Friday"),
        ("Tom Baker runs the mailing list.", "Remove Tom from the mailing list"),
        ("The migration took an hour.", "undo the migration on Monday"),
        ("The merge broke the build.", "undo the merge"),
        ("The old branch is release-7.", "delete that old branch"),
        ("The old laptop is in the attic.", "wipe everything on the old laptop"),
        ("The deck has a slide about pricing.", "delete the bit about pricing from the deck"),
        ("The gym costs 40 a month.", "forget the gym on Friday"),
        ("The Lisbon plan is due in May.", "Forget the Lisbon plan, we are going to Porto"),
        ("The cafe opens at 8.", "Tried the new cafe on Mill Lane. Forget it."),
        ("Ana Ruiz and Ben Cole work at Acme.", "merge Ana's and Ben's branches"),
        ("Met Tom Baker. Tom Baker likes rowing.", "split the bill with Tom"),
        ("Ana Ruiz works at Volta Labs.", "Rename the Volta repo to Ampere on Friday"),
        ("Lunch with Ben Cole is on Monday.", "The Acme demo is on Wednesday, not Monday"),
        ("Tarn wants 50 trucks at $40 each.", "Kickoff done. Only 35 trucks to start, not 50"),
        ("Moira's sister is vegetarian.", "Moira is vegan, not vegetarian"),
        ("Gave Aled Jones the shed key.", "my bad, I owe Aled a pint for locking up"),
        ("Flight is on March 3", "Actually the flight back is on March 10"),
        ("Train is at 8:15 from Euston", "Correction: the return train is at 17:40"),
        ("The drill is in the van", "forget the drill once more and I am chaining it to the bench"),
        ("The paper covered us on the 2nd", "Correction ran in the paper today, they had called us Danish"),
        ("The witness said the car was black", "The car was blue, not black. Big problem for them"),
        (
            "Skipped the bakery, sourdough with thick crusts",
            "I was wrong about sourdough. cold proofing works wonders",
        ),
        ("The pump repair took an hour in the leak", "leak was the valve, not the pump"),
        ("The servers are in Leeds", "set timezone to UTC on the new servers"),
        ("Hotel is 120 a night", "no wait, 3 nights"),
        ("服务器密码是hunter2", "删除旧服务器 周五之前"),
    ],
)
def test_what_may_be_a_chore_is_saved_and_harms_nothing(plain_bot, note, chore):
    plain_bot.say(note)
    names = plain_bot.titles("person") + plain_bot.titles("company")

    plain_bot.say(chore)

    [first, second] = held(plain_bot)
    assert (first, second in chore, len(second) > len(chore) - 13) == (note, True, True)
    assert set(names) <= {*plain_bot.titles("person"), *plain_bot.titles("company")}


def test_a_yes_takes_the_other_reading_and_the_request_with_it(plain_bot):
    offer = told(plain_bot, "The alarm code is 9021.", "The bins go on Tuesday.", "delete the alarm code")
    assert (offer.intent, "The alarm code is 9021." in offer.text) == ("remember", True)

    assert "9021" in plain_bot.say("yes").text
    assert held(plain_bot) == ["The bins go on Tuesday."]
    plain_bot.say("undo")
    assert "The alarm code is 9021." in held(plain_bot)


@pytest.mark.parametrize("answer", ["no", "ok", "right", "thanks", "yes we have no bananas"])
def test_only_a_yes_erases_and_only_at_once(plain_bot, answer):
    shown = told(plain_bot, "The safe code is 7719.", "permanently delete the note about the safe code").text
    assert "The safe code is 7719." in shown

    told(plain_bot, answer, "yes")

    assert "The safe code is 7719." in held(plain_bot)


@pytest.mark.parametrize(
    ("choice", "left"),
    [("1", ["9023"]), ("the garage one", ["4411"]), ("the second", ["4411"]), ("both", [])],
)
def test_where_several_things_fit_erasing_asks_which_and_then_for_a_yes(plain_bot, choice, left):
    notes = ["The front door code is 4411.", "The garage door code is 9023."]
    asked = told(plain_bot, *notes, "Permanently delete the door code")
    assert all(note in asked.text for note in notes)

    told(plain_bot, "yes", choice)
    assert held(plain_bot)[:2] == notes
    plain_bot.say("yes")

    stored = " ".join(one.text for one in plain_bot.brain.memory.every(Source))
    assert [code for code in ("4411", "9023", "delete") if code in stored] == left


def test_erasing_one_sentence_leaves_another_that_can_still_come_back(plain_bot):
    told(plain_bot, "The gate code is 4411. The boat is called Petrel.", "forget the gate code")
    told(
        plain_bot, "forget that the boat is called Petrel", "erase it now", "yes", "bring back the gate code"
    )

    assert held(plain_bot) == ["The gate code is 4411."]
    assert plain_bot.say("what is the gate code?").found


@pytest.mark.parametrize(
    ("notes", "request_", "left"),
    [
        (["Mia Chen has diabetes.", "Her brother Leo Chen has diabetes too."], "Mia has diabetes", [1]),
        (["Mia Chen has diabetes.", "Mia's brother has diabetes."], "Mia has diabetes", [1]),
        (
            ["Mia Chen has diabetes and Leo Chen has diabetes too."],
            "Mia has diabetes",
            ["and Leo Chen has diabetes too."],
        ),
        (["Mia Chen and Leo Chen have diabetes."], "Mia has diabetes", ["Leo Chen have diabetes."]),
        (["Mia Chen is vegan, tall and diabetic."], "Mia is diabetic", ["Mia Chen is vegan, tall."]),
        (["front gate 1470, back gate 2581"], "the back gate is 2581", ["front gate 1470"]),
    ],
)
def test_forgetting_takes_only_what_was_said_of_the_one_meant(plain_bot, notes, request_, left):
    told(plain_bot, *notes, f"Forget that {request_}")

    assert held(plain_bot) == [notes[one] if isinstance(one, int) else one for one in left]
    mia = [fact.quote for fact in plain_bot.facts() if "diabet" in fact.quote and "brother" not in fact.quote]
    assert not [quote for quote in mia if quote in plain_bot.say("tell me about Mia Chen").text]


def test_news_beside_a_request_to_forget_is_kept(plain_bot):
    told(
        plain_bot,
        "The gate code is 4411.",
        "Forget the note about the gate code. The plumber comes on Friday.",
    )
    assert held(plain_bot) == ["The plumber comes on Friday."]


@pytest.mark.parametrize(
    ("note", "correction", "now"),
    [
        ("The course starts May 4", "sorry, it's the 11th", "The course starts May 11"),
        ("The course starts on the 4th of May", "I meant the 11th", "The course starts on the 11th of May"),
        ("The course starts Monday 4 May", "I meant the 12th", "The course starts 12 May"),
        ("The course starts Monday 4 May", "I meant Tuesday", "The course starts Tuesday 5 May"),
        ("Lease ends 30 September 2027", "sorry, October not September", "Lease ends 30 October 2027"),
        ("The deal is worth 50k", "I meant 60", "The deal is worth 60k"),
        ("Order 12 sheets of 18mm ply", "I meant 15 sheets", "Order 15 sheets of 18mm ply"),
        (
            "Marcus Lee and Beth Nakamura think 4k is too steep",
            "actually Beth's last name is Nakamoto not Nakamura",
            "Marcus Lee and Beth Nakamoto think 4k is too steep",
        ),
        ("Anya Novak hired Piet Berg", "Correction: Anya's surname is Kovac", "Anya Kovac hired Piet Berg"),
        (
            "The offsite is on 3 May in Lisbon with 40 guests",
            "Correction: the offsite is on 5 May in Porto",
            "The offsite is on 5 May in Porto with 40 guests",
        ),
        (
            "Lunch is on Monday and the demo is on Monday",
            "The demo is on Wednesday, not Monday",
            "Lunch is on Monday and the demo is on Wednesday",
        ),
        ("黄涛住在杭州，在宁波有个厂", "更正一下 黄涛住在绍兴", "黄涛住在绍兴，在宁波有个厂"),
    ],
)
def test_a_correction_changes_only_the_value(plain_bot, note, correction, now):
    reply = told(plain_bot, note, correction)

    said = " ".join(held(plain_bot))
    assert (
        sorted(said.casefold().replace("，", " ").split())
        == sorted(now.casefold().replace("，", " ").split())
        or said == now
    )
    assert "\nThat replaces “" in reply.text or "原文是" in reply.text
    plain_bot.say("undo")
    assert held(plain_bot) == [note]


def test_a_surname_is_put_right_on_the_page_that_has_the_other_notes(plain_bot):
    notes = ["Beth Nakamura works at Acme and Beth likes the plan.", "Beth likes rowing."]
    told(plain_bot, *notes, "actually Beth's last name is Nakamoto not Nakamura")

    page = plain_bot.show("people/beth-nakamoto")
    assert plain_bot.titles("person") == ["Beth Nakamoto", "Sam Carter"]
    assert ("rowing" in page, "Beth Nakamoto works at Acme and Beth likes" in page, "Nakamura" in page) == (
        True,
        True,
        False,
    )
    plain_bot.say("undo")
    assert (plain_bot.titles("person"), held(plain_bot)) == (["Beth Nakamura", "Sam Carter"], notes)
    assert "Acme" in plain_bot.show("people/beth-nakamura")


def test_a_likely_correction_is_offered(plain_bot):
    news = "Kickoff done. Only 35 trucks to start, not 50"
    assert "50 trucks at $40" in told(plain_bot, "Tarn wants 50 trucks at $40 each.", news).text

    plain_bot.say("yes")

    assert "Tarn wants 35 trucks at $40 each." in held(plain_bot)
    assert any("Kickoff done" in text for text in held(plain_bot))


@pytest.mark.parametrize(
    ("wrong", "right", "settled"),
    [
        (
            "Acme Labs has 40 employees in Leeds.",
            "Acme Labs has 55 employees.",
            "Acme Labs has 55 employees in Leeds.",
        ),
        (
            "Dana Cole lives in Leeds with her two kids.",
            "Dana Cole lives in Oslo.",
            "Dana Cole lives in Oslo with her two kids.",
        ),
    ],
)
def test_a_verdict_settles_only_the_value_and_can_be_brought_back(plain_bot, wrong, right, settled):
    told(plain_bot, wrong, right)
    plain_bot.dream()
    asked = plain_bot.say("questions").text

    reply = plain_bot.say("1" if asked.index(right) < asked.index(wrong) else "2").text

    assert (wrong in reply, settled in reply, held(plain_bot)) == (True, True, [right, settled])
    plain_bot.say("The bins go on Tuesday.", at="2026-04-07T10:00")
    assert len(undoable(plain_bot.brain, plain_bot.now)) == 1
    plain_bot.say(f"bring back {wrong}")
    assert held(plain_bot)[:2] == [wrong, right]
    assert settled not in held(plain_bot)


def test_a_request_to_erase_that_may_be_a_chore_is_asked_about_first(plain_bot):
    first, *_, last = told(
        plain_bot, "The door code is 4411.", "Permanently delete the door code"
    ).text.split("\n")
    assert ("can't be undone" in first, "keep your message" in last) == (True, True)


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("Delete the door code", "yes"),
        ("Permanently delete the door code", "yes"),
        ("forget the code", "the door one"),
    ],
)
def test_a_late_second_delivery_of_an_answer_means_what_it_first_did(plain_bot, asked, answer):
    told(plain_bot, "The door code is 4411.", "The safe code is 7719.", asked)
    consent = terminal_message(answer, plain_bot.now)
    first = router.say(plain_bot.brain, consent).text
    told(plain_bot, "Ana likes green tea a lot", "permanently delete the note about the safe code")

    assert router.say(plain_bot.brain, consent).text == first
    assert held(plain_bot) == ["The safe code is 7719.", "Ana likes green tea a lot"]
    assert "Erased" in plain_bot.say("yes").text


def test_a_late_yes_forgets_nothing_that_was_brought_back(plain_bot):
    told(plain_bot, "The door code is 4411.", "Delete the door code")
    router.say(plain_bot.brain, yes := terminal_message("yes", plain_bot.now))
    plain_bot.say("undo")

    assert "undone since" in router.say(plain_bot.brain, yes).text
    assert "The door code is 4411." in held(plain_bot)


def test_a_yes_to_a_repeated_request_takes_no_other_note(plain_bot):
    request, other = "Erase the old laptop now", "Ana likes green tea a lot"
    told(plain_bot, "The old laptop is in the attic", request, other, request, "yes")
    assert held(plain_bot) == [other]


@pytest.mark.parametrize("request_", ["Permanently delete the door code", "forget the door code"])
def test_a_choice_that_is_delivered_twice_counts_once(plain_bot, request_):
    told(plain_bot, "The front door code is 4411.", "The garage door code is 9023.", request_)
    choice = terminal_message("yes, all of them" if "Perm" in request_ else "the garage one", plain_bot.now)

    first, second = (router.say(plain_bot.brain, choice).text for _ in range(2))

    assert (first, "9023" in second) == (second, True)
    assert "The front door code is 4411." in held(plain_bot)


def test_a_wrong_name_is_put_right_where_it_is_written_and_on_its_page(plain_bot):
    offered = told(
        plain_bot, "Had lunch with Mario Okafor.", "Okafor likes tea.", "Correction: it's Maria, not Mario."
    )
    assert offered.text.endswith("• Had lunch with Mario Okafor.")

    plain_bot.say("yes")

    assert held(plain_bot) == ["Okafor likes tea.", "Had lunch with Maria Okafor."]
    assert "likes tea" in plain_bot.show("people/maria-okafor")
    assert not plain_bot.say("Who is Mario?").found

    plain_bot.say("undo")

    assert "Had lunch with Mario Okafor." in plain_bot.show("people/mario-okafor")


def test_a_name_that_another_note_has_stays_on_its_page(plain_bot):
    told(plain_bot, "Had lunch with Mario Okafor.", "Mario likes tea.", "Okafor rows.")

    told(plain_bot, "Correction: the lunch was with Maria, not Mario.")

    assert "Had lunch with Maria Okafor." in held(plain_bot)
    assert "likes tea" in plain_bot.show("people/mario-okafor")


def test_a_mistake_in_an_older_note_is_offered_for_correction(plain_bot):
    told(plain_bot, "The gate code is 4471.", "Ana likes tea.", "Correction: it's 5582, not 4471.")
    assert "The gate code is 4471." in held(plain_bot)

    plain_bot.say("yes")

    assert held(plain_bot) == ["Ana likes tea.", "The gate code is 5582."]
