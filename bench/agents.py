"""How long the agents' tools and the hooks take, and how often a hint is given, on BrainBench's pages."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import Any

from bench.retrieval_data import read_corpora
from bench.scratch import scratch_farley
from core.agents.access_tokens import Grant
from core.agents.hints import hints
from core.agents.tools import TOOLS, call
from core.facts.visibility import public

SAMPLE = 30
CHORES = Path(__file__).parent / "data" / "coding_prompts.txt"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="BrainBench, as .json or .json.gz")
    (corpus,) = read_corpora(parser.parse_args().data)
    times: dict[str, list[float]] = defaultdict(list)
    with scratch_farley() as farley:
        grant = Grant("bench", farley.brain().id, writes=True)

        def timed(tool: str, **arguments: Any) -> None:
            started = time.perf_counter()
            if (outcome := call(TOOLS[tool], arguments, grant, farley.brain, datetime.now(UTC))).error:
                raise SystemExit(f"{tool}: {outcome.body}")
            times[tool].append(time.perf_counter() - started)

        for note in corpus.notes:
            timed("put_page", slug=note.id, content=f"---\ntitle: {json.dumps(note.title)}\n---\n{note.text}")
        timed("remember", fact="The gate code is 8830.", provenance="bench", visibility="private")
        for note, question in zip(
            corpus.notes[:: len(corpus.notes) // SAMPLE], corpus.questions, strict=False
        ):
            timed("remember", fact=f"{note.title} is on the list.", provenance="bench", entity=note.id)
            timed("entity", name=note.id)
            timed("recall", query=question.text)
            timed("context_pack", entities=note.id)
            timed("delta", since="1970-01-01")
            for event in ("prompt", "start"):
                times[f"hook {event}"].append(_hook(event, question.text, farley.settings.home))
        chores = [line for line in CHORES.read_text("utf-8").splitlines() if not line.startswith("#")]
        for name, prompts in (("its questions", [one.text for one in corpus.questions]), ("chores", chores)):
            given = sum(bool(hints(public(farley.brain()), one, "", datetime.now(UTC))) for one in prompts)
            print(f"Hints for {given} of {len(prompts)} of {name}")
    for name, seconds in times.items():
        print(f"{name:14} median {1000 * median(seconds):5.0f} ms, slowest {1000 * max(seconds):5.0f} ms")


def _hook(event: str, prompt: str, home: Path) -> float:
    """From a cold start to its exit."""
    command, started = [sys.executable, "-m", "handlers.cli", "hook", event], time.perf_counter()
    given, env = json.dumps({"prompt": prompt}), os.environ | {"FARLEY_HOME": str(home)}
    subprocess.run(command, input=given, env=env, text=True, capture_output=True, check=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
