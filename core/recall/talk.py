"""Finding an answer in a conversation, where one sentence says little and may be somebody else's."""

from collections.abc import Sequence

from core.language.lexicon import language_of
from core.language.sentences import sentences
from core.language.terms import terms, words
from core.language.turns import Turn, turns
from core.language.words import Word
from core.ports.models import Reranker
from core.recall.chances import SPOKEN, chance, log_odds
from core.recall.evidence import LEAD, Candidate
from core.recall.inquiry import Inquiry
from core.recall.relevance import Named, Scored, score, with_unsaid_names
from core.recall.topics import Topic

ON_TOPIC = 0.25  # the cosine that a sentence needs when it has none of the question's words


def score_talk(
    inquiry: Inquiry, reranker: Reranker, candidates: Sequence[Candidate], named: Named, topic: Sequence[Word]
) -> list[Scored]:
    # People name a place or a book once, and then talk about it for many turns.
    things = {name.text for name in inquiry.unknown if name.guess != "person"} & named.keys()
    people = {name: pages for name, pages in named.items() if name not in things}
    topic = [*topic, *(word for word in inquiry.question.words if word.name and word.name.text in things)]
    texts = {id: source.visible for id, source in {one.source.id: one.source for one in candidates}.items()}
    needed = set(terms(" ".join(things)))
    talks = {
        id: _Talk(text, people) for id, text in texts.items() if not needed or needed <= set(terms(text))
    }
    possible = [one for one in candidates if one.source.id in talks and talks[one.source.id].may_answer(one)]
    if not inquiry.question.says("enquiry"):
        possible = [one for one in possible if not _asks(one.fact.quote)]
    scored = [
        one
        for one in score(inquiry, possible, people, topic)
        if one.cover > 0 or one.signals.get("meaning", 0) > ON_TOPIC
    ]
    if not scored:
        return []

    passages = [
        with_unsaid_names(talks[one.candidate.source.id].as_said(one.candidate), people) for one in scored
    ]
    wanted, best_found = Topic(inquiry.brain, topic), min(candidates, key=lambda one: one.rank).source.id
    compared = ({one.candidate.source.id for one in scored} | {best_found}) & talks.keys()
    shares = {id: talks[id].shares(wanted) for id in compared}
    for one, relevance in zip(scored, reranker.relevance(inquiry.question.text, passages), strict=True):
        candidate, id = one.candidate, one.candidate.source.id
        theirs, others = map(max, shares[id], shares.get(best_found, (0, 0)))
        one.signals |= {
            "turn": log_odds(relevance),
            "likeness": candidate.likeness,
            "on_date": float(bool(candidate.hit and "date" in candidate.hit.why)),
            "other_speaker": float(talks[id].is_anothers(candidate.turn)),
            # Somebody else has more to say about it, so it is probably their story.
            "others_story": max(0, others - theirs),
        }
        one.chance = chance(one.signals, SPOKEN)
    return scored


class _Talk:
    def __init__(self, text: str, people: Named) -> None:
        self.text, self.turns = text, turns(text)
        self.names = {part for name in people for part in words(name)}
        self.asked_about = {one.speaker for one in self.turns if self.names.intersection(one.speaker.split())}

    def is_anothers(self, turn: Turn | None) -> bool:
        return bool(turn and self.asked_about and turn.speaker not in self.asked_about)

    def may_answer(self, candidate: Candidate) -> bool:
        """Not a bare "Lovely!", nor what another speaker says of themselves."""
        assert candidate.turn
        quote = candidate.fact.quote
        if len(set(terms(quote)).difference(terms(candidate.turn.speaker))) < 2:
            return False
        return (
            not self.is_anothers(candidate.turn) or _addresses(quote) or bool(self.names & set(words(quote)))
        )

    def as_said(self, candidate: Candidate) -> str:
        """The sentence after the start of its turn, which says who is speaking."""
        assert candidate.turn
        lead = self.text[candidate.turn.span.start : candidate.fact.span.start]
        return (f"{candidate.turn.speaker.title()}: " if len(lead) > LEAD else "") + candidate.led_by(lead)

    def shares(self, topic: Topic) -> tuple[float, float]:
        """The most of the topic that one turn tells: of those asked about, and of the others."""
        best = {False: 0.0, True: 0.0}
        for turn in self.turns if self.asked_about else ():
            said, whose = turn.span.of(self.text), self.is_anothers(turn)
            if topic.share_in(set(terms(said))) > best[whose]:
                parts = (span.of(said) for span in sentences(said))
                told = " ".join(one for one in parts if not (_asks(one) or _addresses(one)))
                best[whose] = max(best[whose], topic.share_in(set(terms(told))))
        return best[False], best[True]


def _asks(sentence: str) -> bool:
    return sentence.endswith(("?", "？"))


def _addresses(sentence: str) -> bool:
    language = language_of(sentence)
    return language.find(language.tokens(sentence), "listener") is not None
