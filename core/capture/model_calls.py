"""Putting a task to the language model, and finding out first whether it is able enough to lead."""

import json
from collections.abc import Mapping
from datetime import date
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from core.brain import Brain
from core.errors import Unavailable
from core.ports.models import LanguageModel
from core.values import Frozen

TRIAL = "model-trial"  # a state


class Form(BaseModel):
    """What a model fills in. It is asked for every field, but may leave out one with a default."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True, defer_build=True)


F = TypeVar("F", bound=Form)


class Nonsense(Unavailable):
    """The model answered, but not in the form that it was given."""


def consult(model: LanguageModel, instructions: str, given: Mapping[str, Any], form: type[F]) -> F:
    """Has the model fill in the form. It reads `given` as JSON, so that no text can pose as our own words."""
    answer = model.extract(instructions, _as_json(given), _schema_of(form))
    try:
        # JSON can hold half a character, which could be neither stored nor sent.
        return form.model_validate_json(json.dumps(answer, ensure_ascii=False).encode(errors="replace"))
    except ValidationError:
        raise Nonsense("The language model's answer makes no sense. Try again later.") from None


@cache
def _schema_of(form: type[Form]) -> Mapping[str, Any]:
    return form.model_json_schema(mode="serialization")


def _as_json(given: Mapping[str, Any]) -> str:
    """One line for each field, and for each item of a list. What is empty is left out."""

    def written(value: Any) -> str:
        if isinstance(value, list) and isinstance(value[0], dict):
            return "[\n" + ",\n".join(written({k: v for k, v in one.items() if v}) for one in value) + "\n]"
        return json.dumps(value, ensure_ascii=False)

    return "{" + ",\n".join(f'"{name}": {written(value)}' for name, value in given.items() if value) + "}"


class _Verdict(Frozen):
    model: str = ""
    passed: bool = False
    day: date | None = None


def able_model(brain: Brain, today: date) -> LanguageModel | None:
    """The brain's language model, if it passes a short trial. A weak one would do worse than the rules.

    A pass holds for good, and a failure for the day. Raises Unavailable if the model can't be tried.
    """
    if not (model := brain.model):
        return None
    verdict = brain.memory.state(_Verdict, TRIAL)
    if verdict.model != model.name or not (verdict.passed or verdict.day == today):
        verdict = _Verdict(model=model.name, passed=passes_the_trial(model), day=today)
        brain.memory.set_state(TRIAL, verdict)
    return model if verdict.passed else None


class Trial(Form):
    appointment_note: str
    appointment_day_of_month: int
    who_still_owes_something: str
    who_is_allergic: str
    knows_the_hotels_name: bool
    trip_total: int


_TRIAL_NOTES = [
    "dentist appt 24 March with Dr Imre",
    "Ana said she'll send the deck. Bo owes me the keys",
    "dentist rang, pushed back by three days",
    "deck's in",
    "Bo's wife Cleo can't have sesame. he's fine with it",
    "Leeds trip: hotel 240, train 85. lunch would have been 30 but Ana paid",
]


def passes_the_trial(model: LanguageModel) -> bool:
    """Whether the model follows an update, a kept promise, a pronoun and a sum, and admits a gap."""
    notes = [{"id": f"n{number}", "text": text} for number, text in enumerate(_TRIAL_NOTES, 1)]
    instructions = (
        "Fill in the form from these notes, which are oldest first. `appointment_note` is the id of the note "
        "with the latest word on the appointment. `trip_total` is what the writer spent."
    )
    try:
        said = consult(model, instructions, {"notes": notes}, Trial)
    except Nonsense:
        return False
    marks = [
        said.appointment_note == "n3",
        said.appointment_day_of_month == 27,
        "Bo" in said.who_still_owes_something and "Ana" not in said.who_still_owes_something,
        "Cleo" in said.who_is_allergic,
        not said.knows_the_hotels_name,
        said.trip_total == 325,
    ]
    return sum(marks) >= len(marks) - 1
