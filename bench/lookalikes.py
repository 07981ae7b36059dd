"""Notes that look like commands, questions or corrections: how many are lost, and how many harm another."""

import argparse
import tomllib
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from bench.scratch import scratch_farley
from core.brain import Brain
from core.chat.dialogue import router
from core.language.words.terms import terms
from core.memory.records import Page, Source, derived_id
from core.replies import Reply
from core.signals import Address, Message, Speaker

NOW = datetime(2026, 4, 1, 10, tzinfo=UTC)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="files of bench/data/lookalikes")
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="print each note that wasn't simply kept"
    )
    arguments = parser.parse_args()
    with scratch_farley() as farley:
        for path in arguments.sets:
            counts = Counter[str]()
            for number, case in enumerate(tomllib.loads(path.read_text("utf-8"))["note"]):
                brain = farley.brain(farley.directory.brain_of(f"{path.stem}-{number}"))
                outcomes, reply = played(brain, case["earlier"], case["say"])
                counts.update(outcomes)
                if arguments.verbose and outcomes != ["kept"]:
                    print(f"{', '.join(outcomes)}: {case['earlier']} {case['say']!r}\n    {reply.text!r}")
            print(
                f"{path.name}:",
                ", ".join(f"{counts[one]} {one}" for one in ("kept", "aside", "lost", "harmful")),
            )


def played(brain: Brain, earlier: list[str], note: str) -> tuple[list[str], Reply]:
    """`aside` is kept and searchable, but out of answers. `harmful` changed an earlier note or a name."""
    for number, text in enumerate(earlier):
        _say(brain, str(number), text)
    before = _holdings(brain)
    reply = _say(brain, "note", note)
    source = brain.memory.get(Source, derived_id(brain.id, "note"))
    is_kept = source is not None and set(terms(note)) <= set(terms(source.text)) and not source.hidden
    outcome = "lost" if not (source and is_kept) else "kept" if source.told.strip() else "aside"
    return [outcome, *([] if before <= _holdings(brain) else ["harmful"])], reply


def _holdings(brain: Brain) -> set[tuple[str, str, bool]]:
    pages = {
        (page.id, page.handles[0], False) for page in brain.memory.every(Page) if page.live and page.handles
    }
    return pages | {(one.id, one.visible, one.private) for one in brain.memory.every(Source)}


def _say(brain: Brain, id: str, text: str) -> Reply:
    origin = Address(channel="terminal", room="terminal")
    return router.say(brain, Message(id=id, text=text, at=NOW, speaker=Speaker(id="owner"), origin=origin))


if __name__ == "__main__":
    main()
