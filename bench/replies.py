"""Prints the language model's replies to LongMemEval's questions beside the published answers.

Each history is imported without the model.
"""

import argparse
import gzip
import json
from dataclasses import replace
from pathlib import Path

from bench.retrieval_data import longmemeval
from bench.scratch import brain_of
from core.answer.answer import as_reply
from core.answer.inquiry import inquire
from core.answer.routes import ask
from infra.settings import load_settings
from infra.wiring import Farley


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="longmemeval.json.gz")
    parser.add_argument("--part", nargs=2, type=int, default=[0, None], help="the first history, and the end")
    options, model = parser.parse_args(), Farley(load_settings()).model
    for row in json.loads(gzip.decompress(options.data.read_bytes()))[slice(*options.part)]:
        corpus, question, answer = longmemeval(row), row["question"], row["answer"]
        with brain_of(corpus.notes) as brain:
            reply = as_reply(ask(inquire(replace(brain, model=model), question, corpus.asked)))
        print(f"{question}\n  Published: {answer}\n  Farley: {reply.text!r}", flush=True)


if __name__ == "__main__":
    main()
