"""What the bot may do by itself, and when. Each is set in words."""

from datetime import time
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from core.brain import Brain
from core.memory.repository import Memory
from core.values import Frozen

Switch = Literal["briefs", "prompts", "reminders", "digest", "weekly", "alerts", "lookups"]

STATE = "preferences"


class _Preferences(Frozen):
    briefs: bool = True
    prompts: bool = True
    reminders: bool = True
    digest: bool = True
    weekly: bool = True
    alerts: bool = True
    lookups: bool = False
    digest_at: time = time(8)
    zone: str = ""  # empty for the one in the settings


def is_on(brain: Brain, switch: Switch) -> bool:
    return switch in switched_on(brain)


def switched_on(brain: Brain) -> set[Switch]:
    chosen = brain.memory.state(_Preferences, STATE)
    return {one for one in get_args(Switch) if getattr(chosen, one)}


def switch(brain: Brain, switch: Switch, on: bool) -> None:
    _set(brain, **{switch: on})


def digest_time(brain: Brain) -> time:
    return brain.memory.state(_Preferences, STATE).digest_at


def choose_digest_time(brain: Brain, at: time) -> None:
    _set(brain, digest_at=at)


def chosen_zone(memory: Memory) -> ZoneInfo | None:
    return ZoneInfo(name) if (name := memory.state(_Preferences, STATE).zone) else None


def choose_zone(brain: Brain, zone: str) -> None:
    _set(brain, zone=zone)


def _set(brain: Brain, **changes: object) -> None:
    brain.memory.set_state(STATE, brain.memory.state(_Preferences, STATE).but(**changes))
