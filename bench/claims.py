"""How many false claims get past the checks on a language model's answers, and how many true ones don't.

It needs a language model in the settings. The claims come with quotes that are really in their notes.
"""

import argparse
import tomllib
from collections import Counter
from datetime import datetime
from pathlib import Path

from bench.scratch import scratch_farley
from core.answer.inquiry import inquire
from core.answer.writers.claim_checks import Claim, Quote, checked
from core.answer.writers.model_evidence import Papers
from handlers.cli.chat import tell

AT_ONCE = 5  # claims in one answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path(__file__).parent / "data" / "claims.toml")
    counts = Counter[tuple[str, bool]]()
    for sample in tomllib.loads(parser.parse_args().data.read_text("utf-8"))["brain"]:
        with scratch_farley(owner=sample["owner"]) as farley:
            if not (model := farley.model):
                parser.error("No language model is set.")
            farley.model = None  # the rules save the notes, so that only the checks are paid for
            for note in sample["notes"]:
                tell(
                    farley,
                    f"remember: {note['text']}",
                    now := datetime.fromisoformat(f"{note['date']}T12:00Z"),
                )
            papers = Papers(inquire(farley.brain(), "Where do things stand?", now))
            ids = {source.text: id for id, source in papers.notes.items()}
            cited = [ids[f"remember: {note['text']}"] for note in sample["notes"]]
            for start in range(0, len(sample["claims"]), AT_ONCE):
                batch = sample["claims"][start : start + AT_ONCE]
                claims = [
                    Claim(
                        text=one["text"],
                        quotes=[
                            Quote(note=cited[number - 1], words=words) for number, words in one["quotes"]
                        ],
                        workings=[one["workings"]] if "workings" in one else [],
                    )
                    for one in batch
                ]
                for one, result in zip(batch, checked(model, papers, claims), strict=True):
                    counts[one["kind"], not result.fault] += 1
                    if (one["kind"] == "true") == bool(result.fault):
                        print(f"{one['kind']}: {one['text']} {result.fault}")
    for kind in sorted({kind for kind, _ in counts}):
        print(f"{kind}: {counts[kind, True]} shown, {counts[kind, False]} dropped")


if __name__ == "__main__":
    main()
