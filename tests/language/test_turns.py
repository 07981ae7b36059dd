"""Which texts are conversations, and whose each turn is."""

import pytest

from core.language.speakers.turns import BOT, OWNER, turns


def speakers(text):
    return [turn.speaker for turn in turns(text) if turn.speaker]


@pytest.mark.parametrize(
    "text",
    [
        "## Car insurance\nProvider: Geico\nPolicy number: GC-4471902\nDeductible: $500\n\n"
        "## Renters insurance\nProvider: Lemonade\nPolicy number: LP-220981\nPremium: $14 a month",
        "Soup\nServes: 4\nMethod: Stir until you see bubbles.\n\nStew\nServes: 6\nMethod: Brown the meat.",
        "Item: Drill\nSKU: 4471\nQty: 2\nItem: Saw\nSKU: 9921\nQty: 1",
        "Site: bank\nUser: jpike\nNotes: my old one\n\nSite: mail\nUser: jp\nNotes: I changed it",
        "## March\nDoctor: Dr Lee\nPatient: Tom\n\n## April\nDoctor: Dr Roy\nPatient: Ana",
        "Dependency: httpx\nDependency: rich\n\nCaveat: you need a key\nCaveat: we log it",
        "Bill: water\nDue: 3 May\nBill: gas\nDue: 9 May",
        "Plan: I will run.\nResult: I ran.\nPlan: I will swim.\nResult: I didn't.",
        "## 车险\n公司：平安\n保单号：4471\n\n## 家财险\n公司：太保\n保单号：2209",
    ],
)
def test_a_form_is_one_turn(text):
    assert [turn.speaker for turn in turns(text)] == [""]


@pytest.mark.parametrize(
    ("first", "second"),
    [("Caller", "Agent"), ("Doctor", "Patient"), ("Ines", "Kofi"), ("Dr Lee", "Mum"), ("王芳", "李明")],
)
def test_a_terse_dialogue_is_a_conversation(first, second):
    text = f"{first}: late again\n{second}: ok\n{first}: ten minutes\n{second}: fine"
    assert speakers(text) == [first.lower(), second.lower()] * 2


def test_any_labels_that_talk_to_each_other_are_speakers():
    text = "Buyer: Can you do 40?\nSeller: I can't.\nBuyer: 45\nSeller: Done"
    assert speakers(text) == ["buyer", "seller"] * 2
    assert speakers(text.replace("Seller", "Speaker 1")) == ["buyer", "speaker 1"] * 2
    assert speakers("User: tides\nAssistant: The moon.") == [OWNER, BOT]


@pytest.mark.parametrize(
    "text",
    [
        "Lunch 12:30\nI booked it.\n\nDentist 14:10\nI must bring my card.",
        "**Ana Ruiz** 10:30\nI need to ask her.\n\n**Tom Berg** 14:00\nI owe him a coffee.",
        "Monday 09:12\nI ran.\n\nTuesday 07:48\nI swam.",
        "Leeds 09:12\nI change here.\n\nBerlin 12:47\nI get off.",
        "Call Ana at 10:05\nI forgot.\n\nAsk Tom about 11:20\nI will.",
        "Ana: I owe her a call\nTom: birthday\n\nMy passport is in the safe.\nI renewed it.",
    ],
)
def test_times_and_names_in_a_note_are_not_speakers(text):
    assert not speakers(text)
