"""Requests about the bot itself: its switches, digest time, time zone, status and notices."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast
from zoneinfo import ZoneInfo, available_timezones

from core.answer.inquiry import Inquiry
from core.chat.dialogue.turn import Turn
from core.folding import slugify
from core.language.requests.instructions import switches, time_named, zone_named
from core.language.requests.segments import Phrasing
from core.language.words.lexicon import says
from core.replies import Reply
from core.upkeep import preferences
from core.upkeep.health import next_step, status, status_lines
from core.upkeep.notices.digests import morning_digest, weekly_synthesis
from core.upkeep.notices.notice import Notice, question_notice
from core.upkeep.open_questions import pending_questions


def switch(turn: Turn) -> Reply:
    """Turns on or off whatever the message names, such as the digest or reminders."""
    voice, said = turn.voice, Phrasing(turn.message.text)
    names, on = switches(said), not said.says("switch_off")
    if "listening" in names:
        return turn.reply("setting", "listening_needs_room")
    for name in names:
        preferences.switch(turn.brain, cast("preferences.Switch", name), on)
    what = voice.listed(voice(f"switch_{name}") for name in names)
    meaning = [voice.line(f"switched_on_{name}") for name in names if on]
    lines = [*meaning, voice("switched_on" if on else "switched_off", what=what)]
    return Reply(intent="setting", text="\n".join(filter(None, lines)))


def set_digest_time(turn: Turn) -> Reply | None:
    if not (at := time_named(Phrasing(turn.message.text))):
        return None
    preferences.choose_digest_time(turn.brain, at)
    preferences.switch(turn.brain, "digest", True)
    return turn.reply("setting", "digest_at", time=f"{at:%H:%M}")


def set_zone(turn: Turn) -> Reply | None:
    """Sets the time zone by its whole name or by its city. None if the message is really a chore.

    Of two zones with one city, the shorter name is the usual one.
    """
    wanted = slugify(zone_named(Phrasing(turn.message.text))).removesuffix("-time")
    zones = sorted(available_timezones(), key=lambda zone: (len(zone), zone))
    name = next((one for one in zones if wanted in (slugify(one), slugify(one.rpartition("/")[2]))), None)
    if name is None or name.startswith("Etc/"):  # those have the sign that nobody expects
        is_a_chore = says(zone_named(Phrasing(turn.message.text)), "preposition")  # "... UTC on the servers"
        return None if is_a_chore else turn.reply("setting", "zone_unknown")
    preferences.choose_zone(turn.brain, name)
    return turn.reply(
        "setting", "zone_set", zone=name, time=f"{turn.message.at.astimezone(ZoneInfo(name)):%H:%M}"
    )


def show_status(turn: Turn) -> Reply:
    brain, voice = turn.brain, turn.voice
    report = status(brain, turn.message.at, brain.queues(), voice)
    verdict = [*(report.troubles or [voice("all_well")]), next_step(brain, report, voice)]
    lines = [*filter(None, verdict), "", *status_lines(report, brain.zone, voice)]
    return Reply(intent="status", text="\n".join(lines))


def show_digest(turn: Turn) -> Reply:
    return _shown(turn, morning_digest, "nothing_today")


def show_weekly(turn: Turn) -> Reply:
    return _shown(turn, weekly_synthesis, "nothing_this_week")


def _shown(turn: Turn, write: Callable[[Inquiry], Notice | None], otherwise: str) -> Reply:
    if not (notice := write(replace(turn.inquiry(""), voice=turn.voice))):
        return turn.reply("digest", otherwise)
    turn.thread.shown = list(notice.shown[:20])
    return notice.reply


def show_questions(turn: Turn) -> Reply:
    """Shows the first pending question. They come one at a time, since each has its own buttons."""
    if not (questions := pending_questions(turn.brain, turn.voice)):
        return turn.reply("digest", "no_questions")
    turn.thread.asked = questions[0].id
    return question_notice(questions[0]).reply
