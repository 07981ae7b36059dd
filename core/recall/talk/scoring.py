"""From the conversations that a search found to the remarks that may answer, each with its chance."""

import math
from collections.abc import Sequence

from core.language.lexicon import says
from core.language.terms import terms
from core.language.words import Name, Word
from core.ports.models import Embedder, Reranker
from core.recall.chances import SURE
from core.recall.inquiry import Inquiry, Named
from core.recall.model_calls import cosines
from core.recall.relevance import Scored, nameless
from core.recall.retrieve import Hit
from core.recall.talk.conversation import Conversation
from core.recall.talk.lines import CHECKED, Spoken, best_lines, worth_quoting
from core.recall.talk.remarks import Remark, around
from core.recall.talk.verdict import verdict, verdict_signals
from core.recall.topics import Topic

FADING = 9.0  # a line's chance falls by e over this much of a gap to the best one
DATED = 0.2  # the cosine that a sentence gains by naming the day that is asked about


def score_talk(
    inquiry: Inquiry,
    embedder: Embedder,
    reranker: Reranker,
    hits: Sequence[Hit],
    named: Named,
    topic: Sequence[Word],
) -> list[Scored]:
    """Best first."""
    things = [name for name in inquiry.named if name.text in named and not _is_somebody(inquiry, name)]
    people = {text: pages for text, pages in named.items() if all(text != name.text for name in things)}
    talks = [Conversation(inquiry, hit, hit.talk, people) for hit in hits if hit.talk]
    talks = [talk for talk in talks if talk.has_them]
    needed = [name for name in things if not says(name.text, "holiday")]  # a time, which goes without saying
    if not (lines := best_lines(inquiry, reranker, _dealing_with(needed, talks))):
        return []
    wanted = Topic(inquiry.brain, [*topic, *(word for word in inquiry.question.words if word.name in things)])
    for line in lines:
        line.signals["cover"] = wanted.share_in(set(terms(line.text)))
    _find_key_sentences(embedder, lines)
    first = lines[:CHECKED]
    lines[0].signals |= verdict_signals(inquiry.question, wanted, first, talks)
    answers, is_contested = verdict(first), lines[0].signals["others_words"] > 0
    lines = worth_quoting(lines) if answers >= SURE else lines
    return [
        _scored(line, answers * math.exp((line.score - lines[0].score) / FADING), is_contested)
        for line in lines
    ]


def _is_somebody(inquiry: Inquiry, name: Name) -> bool:
    pages = inquiry.named[name]
    return any(page.type == "person" for page in pages) if pages else name.guess == "person"


def _dealing_with(things: Sequence[Name], talks: list[Conversation]) -> list[Conversation]:
    """Those that have any of the things named; or none, if some thing is nowhere."""
    having = [[talk for talk in talks if talk.deals_with(name)] for name in things]
    if not all(having):
        return []
    return [talk for talk in talks if not things or any(talk in own for own in having)]


def _find_key_sentences(embedder: Embedder, lines: Sequence[Spoken]) -> None:
    names = lines[0].talk.names
    pairs = [
        (nameless(line.asked, names), nameless(one.wording, names))
        for line in lines
        for one in line.sentences
    ]
    found = iter(cosines(embedder, pairs))
    for line in lines:
        own = [next(found) for _ in line.sentences]
        dated = [DATED * line.talk.timing.is_told_by(one.wording) for one in line.sentences]
        worth = [cosine + gain for cosine, gain in zip(own, dated, strict=True)]
        line.key, line.signals["meaning"] = worth.index(max(worth)), max(own)


def _scored(line: Spoken, its_chance: float, is_contested: bool) -> Scored:
    prompt = line.talk.prompt_of(line.number) if line.leans_on_prompt else None
    remark = Remark(
        around(line.sentences, line.key), prompt, is_contested, line.talk.timing.is_too_early(line.number)
    )
    return Scored(line.sentences[line.key], line.signals, its_chance, remark)
