"""What the rules make of one text, with no brain behind them."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.capture.readers import intent_of
from core.language.dates.phrases import find_dates
from core.language.grammar.clauses import date_told
from core.language.grammar.parser import Setting, parse
from core.language.statements.rules import read
from core.language.words.units import Name
from core.language.words.vocabulary import vocabulary
from core.memory.schema import load_schema

TUESDAY = date(2026, 4, 14)


def sentences_of(text):
    me = Name("me", "sam carter", "person", is_owner=True)
    setting = Setting(TUESDAY, vocabulary(load_schema()), lambda handles: {}, me, me)
    return read(parse(text, setting), setting).sentences


def claims_of(text, *predicates):
    claims = [claim for sentence in sentences_of(text) for claim in sentence.claims]
    return [claim for claim in claims if (claim.predicate in predicates if predicates else claim.object)]


def spelled(claim):
    phase = "" if claim.phase == "holds" else f" ({claim.phase})"
    return f"{claim.subject.text} {claim.predicate} {claim.object.text}{phase}"


RELATIONS = {
    "Priya Nair, VP of Engineering at Lattice Works, wants a demo.": ["Priya Nair works_at Lattice Works"],
    "Acme's CEO, Tom Baker, is tired.": ["Tom Baker works_at Acme"],
    "Tom Baker - Head of Sales, Lumen": ["Tom Baker works_at Lumen"],
    "Binh Truong is a sommelier at Noma.": ["Binh Truong works_at Noma"],
    "Engineers at Lumen include Tom Baker and Raj Patel.": [
        "Tom Baker works_at Lumen",
        "Raj Patel works_at Lumen",
    ],
    "Stripe hired Tom as head of sales.": ["Tom works_at Stripe (begins)"],
    "Kofi left Paystack for Flutterwave.": [
        "Kofi works_at Paystack (ends)",
        "Kofi works_at Flutterwave (begins)",
    ],
    "Tom got laid off from Stripe.": ["Tom works_at Stripe (ends)"],
    "Tom doesn't work at Google anymore.": ["Tom works_at Google (ends)"],
    "Tom used to work at Google.": ["Tom works_at Google (ended)"],
    "Lumen was founded by Ana Ruiz and Ben Cho.": ["Ana Ruiz founded Lumen", "Ben Cho founded Lumen"],
    "Ana Ruiz co-founded Lumen with Ben Cho in 2019.": ["Ana Ruiz founded Lumen", "Ben Cho founded Lumen"],
    "Lumen raised a Series A led by Birch Capital.": ["Birch Capital invested_in Lumen"],
    "Birch Capital put $2M into Lumen.": ["Birch Capital invested_in Lumen"],
    "Omar Haddad sits on the board of Lumen.": ["Omar Haddad advises Lumen"],
    "Tessel is Lumen's main competitor.": ["Tessel competes_with Lumen"],
    "I was introduced to Hannah Lee by Omar.": ["Omar introduced Hannah Lee"],
    "Hannah Lee lives in Austin with her husband Mark.": [
        "Hannah Lee lives_in Austin",
        "Mark family Hannah Lee",
    ],
    "Ursula Okoro wrote Slow Water.": ["Ursula Okoro authored Slow Water"],
    "call w/ sarah chen from bluebird": ["Sarah Chen works_at Bluebird", "me met Sarah Chen"],
    "Met Ana Ruiz. Joined Lumen last year.": ["me met Ana Ruiz", "Ana Ruiz works_at Lumen (begins)"],
    "李明离开了蓝海资本，加入了星云科技。": [
        "李明 works_at 蓝海资本 (ends)",
        "李明 works_at 星云科技 (begins)",
    ],
    "云杉医疗是顾南创办的。": ["顾南 founded 云杉医疗"],
    "刘洋住在杭州。": ["刘洋 lives_in 杭州"],
    "Rumour has it Tom is joining Solace.": [],
    "Tom wants to join Solace.": [],
    "Tom was supposed to join Solace in March.": [],
    "I was going to call Tom Baker yesterday.": [],
    "Tom is interviewing at Solace.": [],
    "If Birch Capital invests in Lumen, we celebrate.": [],
    "Tom has never worked at Solace.": [],
    "Ilse Vandermolen is an Android developer.": [],
    "Meeting with Tom next Tuesday.": [],
    "听说李明可能加入星云科技。": [],
}


@pytest.mark.parametrize(("text", "expected"), RELATIONS.items())
def test_relations(text, expected):
    assert [spelled(claim) for claim in claims_of(text)] == expected


PROMISES = {
    "I'll get Hannah the deck by EOD Friday.": [("me", "get Hannah the deck", "2026-04-17")],
    "Hannah said she'd send the contract tomorrow.": [("Hannah", "send the contract", "2026-04-15")],
    "Waiting on Omar for the signed NDA.": [("Omar", "the signed NDA", None)],
    "Omar asked me to send the slides.": [("me", "send the slides", None)],
    "remind me on thursday to water the plants": [("me", "water the plants", "2026-04-16")],
    "Told Ioana she'd have the plan from me by Thursday.": [("me", "the plan from me", "2026-04-16")],
    "I owe Tom the deck by Friday and the budget by May 4.": [
        ("me", "the deck", "2026-04-17"),
        ("me", "the budget", "2026-05-04"),
    ],
    "I need to return the book I borrowed from Ana by Friday.": [
        ("me", "return the book I borrowed from Ana", "2026-04-17")
    ],
    "I need to return the drill that I borrowed on Monday.": [
        ("me", "return the drill that I borrowed", None)
    ],
    "I'll send Ben the photos we took on Saturday tomorrow.": [
        ("me", "send Ben the photos we took", "2026-04-15")
    ],
    "need to call the plumber he came on Tuesday": [("me", "call the plumber", None)],
    "need to fix the tap it leaked on Monday": [("me", "fix the tap", None)],
    "need to call the bank they sent a letter on Friday": [("me", "call the bank", None)],
    "陈晓东说下周一发合同给我。": [("陈晓东", "发合同给我", "2026-04-20")],
    "Hannah might send the contract next week.": [],
    "Hannah will be in Paris next week.": [],
    "I won't send the deck.": [],
    "It will rain tomorrow.": [],
}


@pytest.mark.parametrize(("text", "expected"), PROMISES.items())
def test_promises(text, expected):
    found = claims_of(text, "promised")

    assert [(one.subject.text, one.value, one.when and str(one.when.day)) for one in found] == expected


PEOPLE = {
    "Bill the client for the extra hours in April.": [],
    "Grant funding runs out in June.": [],
    "Retro takeaway: releases on Fridays hurt.": [],
    "Who said that?": [],
    "The flight is United 882. I'll pick her up.": [],
    "April Jones is a recruiter.": ["April Jones"],
    "ran into grace park at the gym": ["Grace Park"],
    "talked to mark about the budget": ["Mark"],
    'Elizabeth "Liz" Moore likes opera, says Liz.': ["Elizabeth Moore"],
    "我跟程一诺聊了，周末去爬山。": ["程一诺"],
}


@pytest.mark.parametrize(("text", "expected"), PEOPLE.items())
def test_only_people_are_people(text, expected):
    names = {name for sentence in sentences_of(text) for name in sentence.names if not name.is_owner}

    assert [name.text for name in names if name.kind == "person"] == expected


DATES = {  # said on a Tuesday: looking back, and looking ahead
    "on Friday": ("2026-04-10", "2026-04-17"),
    "next Monday": ("2026-04-20", "2026-04-20"),
    "by May 1": ("2025-05-01", "2026-05-01"),
    "by March 30": ("2026-03-30", "2026-03-30"),
    "by the 15th": ("2026-03-15", "2026-04-15"),
    "Thursday, April 16": ("2026-04-16", "2026-04-16"),
    "October 13,2023": ("2023-10-13", "2023-10-13"),
    "22.04.2026": ("2026-04-22", "2026-04-22"),
    "end of next week": ("2026-04-24", "2026-04-24"),
    "three weeks ago": ("2026-03-24", "2026-03-24"),
    "a fortnight ago": ("2026-03-31", "2026-03-31"),
    "three nights ago": ("2026-04-11", "2026-04-11"),
    "mid-August 2023": ("2023-08-12", "2023-08-12"),
    "the middle of May": ("2025-05-12", "2026-05-12"),
    "a week tomorrow": ("2026-04-08", "2026-04-22"),
    "by Thursday week": ("2026-04-23", "2026-04-23"),
    "the day before Wednesday": ("2026-04-07", "2026-04-14"),
    "two days after Monday": ("2026-04-15", "2026-04-22"),
    "May 3-5, 2024": ("2024-05-03", "2024-05-03"),
    "two weeks ago today": ("2026-03-31", "2026-03-31"),
    "a week ago Monday": ("2026-04-06", "2026-04-06"),
    "a year ago yesterday": ("2025-04-13", "2025-04-13"),
    "a week on Friday": ("2026-04-24", "2026-04-24"),
    "two weeks from tomorrow": ("2026-04-29", "2026-04-29"),
    "three days before May 1": ("2025-04-28", "2026-04-28"),
    "the week before last": ("2026-03-30", "2026-03-30"),
    "the Saturday before last": ("2026-04-04", "2026-04-04"),
    "the Friday after next": ("2026-04-24", "2026-04-24"),
    "the weekend before April 10, 2023": ("2023-04-08", "2023-04-08"),
    "the day after 28 February 2024": ("2024-02-29", "2024-02-29"),
    "the 10th of next month": ("2026-05-10", "2026-05-10"),
    "the second week of July 2023": ("2023-07-08", "2023-07-08"),
    "the last Friday in May": ("2025-05-30", "2026-05-29"),
    "the weekend of December 2-3, 2023": ("2023-12-02", "2023-12-02"),
    "下周五": ("2026-04-24", "2026-04-24"),
    "去年三月": ("2025-03-01", "2025-03-01"),
}


@pytest.mark.parametrize(("text", "expected"), DATES.items())
def test_dates(text, expected):
    (found,) = find_dates(text, TUESDAY)

    assert (str(found.read("past").day), str(found.read("future").day)) == expected


@pytest.mark.parametrize(
    ("text", "date_in_it"),
    [
        ("away for two weeks from Monday", "Monday"),
        ("I lost a day on Friday", "Friday"),
        ("my first day in June", "June"),
        ("every first Monday of March", "March"),
        ("I spent 5 days in March", "March"),
        ("Ana's first day in June", "June"),
        ("once a week on Sunday", "Sunday"),
        ("£200 a week from Monday", "Monday"),
        ("Arsenal won 2-1 May 3", "May 3"),
        ("the Monday week 3 slot", "Monday"),
    ],
)
def test_words_before_a_date_are_not_always_part_of_it(text, date_in_it):
    assert [found.span.of(text) for found in find_dates(text, TUESDAY)] == [date_in_it]


TOLD = {
    "I went to Lisbon in June.": "2025-06-01",
    "We went for a walk in March.": "2026-03-01",
    "We went for a walk on Thursday.": "2026-04-09",
    "I signed up for the marathon in October.": None,
    "I bought tickets for the concert on June 12.": None,
    "My dad is getting his hip replaced in June.": None,
    "Tom said the lease ends in August.": None,
    "We hadn't spoken in two years.": None,
    "I finished the report in two days.": None,
}


@pytest.mark.parametrize(("text", "expected"), TOLD.items())
def test_a_sentence_is_dated_only_by_what_has_happened(text, expected):
    (sentence,) = sentences_of(text)
    when = date_told(sentence.clauses, sentence.words)

    assert (when and str(when.day)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "I may go",
        "the 3rd floor",
        "2.1 percent",
        "every Friday",
        "a Saturday job",
        "2026-02-30",
        "pages 3-5 may help",
        "1/2-3/4 cup",
        "the day after next release",
    ],
)
def test_look_alikes_are_not_dates(text):
    assert find_dates(text, TUESDAY) == []


INTENTS = {
    "remember": [
        "What matters most is speed.",
        "When Tom calls, stall him.",
        "Did the taxes.",
        "no parking on Sundays here",
        "don't forget the boiler is on a timer",
        "save the date for the wedding in June",
        "Marta vive en Sevilla",
        "Er arbeitet bei der Bahn und ist nicht zufrieden",
        "我什么都没说",
    ],
    "ask": [
        "is pavel vegan",
        "how come we dropped Adyen",
        "seeing ana in ten what do i need to know",
        "sorry, where is the offsite?",
        "wo ist der Schlüssel für die Garage",
        "dónde está la llave de la oficina",
        "鍵はどこですか",
        "王丽喜欢喝什么",
    ],
    "forget": ["please forget Tom's salary", "把门禁密码删掉", "delete the note about the lease"],
    "correct": ["sorry, I meant Thursday", "It's in Porto, not Lisbon", "说错了，是周四"],
    "undo": ["undo", "oops undo that please", "撤销"],
    "thanks": ["ok thanks so much!", "谢谢", "merci beaucoup"],
    "chat": ["good morning 👋"],
    "okay": ["lol", "never mind"],
}


@pytest.mark.parametrize(
    ("kind", "text"), [(kind, text) for kind, texts in INTENTS.items() for text in texts]
)
def test_intents(kind, text):
    assert intent_of(text).kind == kind


_WORDS = sorted({word for text in [*RELATIONS, *PROMISES, *DATES, *PEOPLE] for word in text.split()})
_MARKS = [
    ":",
    ",",
    "(",
    ")",
    "\n",
    "- ",
    "[[",
    "]]",
    "'s",
    '"',
    "?",
    "not",
    "and",
    "to",
    "Attendees:",
    "²",
    "İ",
]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_WORDS + _MARKS * 5) | st.text(max_size=4), max_size=14).map(" ".join))
def test_any_text_is_read_into_spans_that_lie_within_it(text):
    spans = [intent_of(text).body]
    for sentence in sentences_of(text):
        spans += [sentence.span, *(claim.span for claim in sentence.claims)]

    assert all(0 <= start <= len(text) and end <= len(text) for start, end in spans)
