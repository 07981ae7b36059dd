"""Answers from a chat or a transcript: whose words are quoted, how many of them, and with what warning."""

from tests.support.files import bring

CHAT = """Ines: Morning! How was the weekend?
Kofi: Lovely. We drove up to Galloway with the kids.
Ines: Nice. What did you get up to?
Kofi: Mostly walking. On Sunday I finally tried kayaking, and fell in twice.
Ines: Ha! I stayed at home.
Kofi: Are you reading any good books?
Ines: No time. I have taken up the cello, and practise every evening.
Kofi: Good for you.
Ines: My teacher says that my bowing is improving.
Kofi: Then play for us at the summer party.
Ines: Maybe next year.
"""
NEWS = """---
date: 2024-05-06
---
Noor: Hello Piet! How are you?
Piet: Thanks, Noor! I signed up for the Berlin Marathon in September. And you?
Noor: I am just back from a week in Lisbon.
Piet: Wonderful.
Noor: I left my sunglasses on a tram there.
Piet: Oh no. How often do you go swimming these days?
Noor: Three times a week.
Piet: Good for you.
Noor: Wow, thanks.
Piet: Talk soon.
"""
WITH_A_BOT = """User: I moved to Utrecht in January and I cycle to the office. What shall I cook tonight?
Assistant: Try a mushroom risotto.

Arborio is the best kind of rice for it, and a favourite with most cooks.
User: Good idea. I will buy mushrooms on the way home.
Assistant: Enjoy your dinner.
"""


def quoted(reply):
    return reply.text.partition("\n\n")[0]


def test_it_answers_in_the_speakers_words_and_never_with_another_speakers_story(bot):
    bring(bot, {"chat.md": CHAT})
    assert "I have taken up the cello" in bot.say("Which instrument is Ines learning?").text
    assert "kayaking" in bot.say("Where did Kofi go at the weekend?").text
    assert not bot.say("How often does Kofi practise the cello?").found
    assert not bot.say("Where does Kofi's sister work?").found
    assert not bot.say("What did Kofi do in Lisbon?").found


def test_a_speakers_own_question_answers_only_what_they_asked(bot):
    bring(bot, {"chat.md": CHAT})
    assert "any good books" in bot.say("What did Kofi ask about books?").text
    assert not bot.say("Which books is Kofi reading?").found


def test_a_bare_reply_comes_after_the_question_that_it_replies_to(bot):
    bring(bot, {"chat.md": NEWS})
    reply = bot.say("How often does Noor swim?")
    assert quoted(reply).splitlines()[:2] == [
        "Piet: How often do you go swimming these days? [1]",
        "Noor: Three times a week. [1]",
    ]
    assert "Noor: Three times a week." in [source.quote for source in reply.sources]


def test_greetings_and_questions_back_are_left_out(bot):
    bring(bot, {"chat.md": NEWS})
    assert quoted(bot.say("Which marathon did Piet sign up for?")) == (
        "Piet: I signed up for the Berlin Marathon in September. [1]"
    )


def test_a_month_that_may_lie_ahead_is_not_dated_to_the_year_before(bot):
    bring(bot, {"chat.md": NEWS})
    answer = quoted(bot.say("When did Piet sign up for the marathon?"))
    assert "6 May 2024" in answer
    assert "2023" not in answer


def test_a_city_answers_for_its_country_with_a_warning(bot):
    bring(bot, {"chat.md": NEWS})
    reply = bot.say("What did Noor leave on a tram in Portugal?")
    assert "sunglasses" in reply.text
    assert [(gap.kind, "Portugal" in gap.text) for gap in reply.gaps] == [("missing", True)]
    assert not bot.say("What did Noor leave on a tram in Lisbon?").gaps
    assert not bot.say("What did Noor leave on a tram in Spain?").found


def test_it_warns_when_the_story_may_be_the_other_speakers(bot):
    race = "Noor: I ran a charity race and realised that I need more sleep.\nPiet: That charity race sounds great.\n"
    bring(bot, {"chat.md": NEWS + race})
    assert "whose story" in bot.say("What did Piet realise after the charity race?").text
    assert not bot.say("What did Noor realise after the charity race?").gaps


def test_forgotten_words_are_not_quoted_beside_their_neighbours(bot):
    bring(bot, {"chat.md": CHAT})
    assert "kayaking" in bot.say("Did Kofi go walking?").text
    bot.say("Forget that Kofi tried kayaking.")
    reply = bot.say("Did Kofi go walking?")
    assert "walking" in reply.text
    assert "kayak" not in reply.model_dump_json()


def test_a_chatbots_advice_is_not_the_askers_own_detail(bot):
    bring(bot, {"chat.md": WITH_A_BOT})
    assert "Utrecht" in bot.say("Where did I move to?").text
    assert not bot.say("What is my favourite kind of rice?").found
    assert "Arborio" in bot.say("Which rice did you recommend to me?").text


def test_what_others_say_of_themselves_is_not_the_askers(bot):
    bring(bot, {"chat.md": CHAT.replace("Kofi", "Sam")})
    assert "kayaking" in bot.say("Did I try kayaking?").text
    assert not bot.say("How often do I practise the cello?").found
