"""Reading a choice among options, as in the answer to "Which Nora do you mean?".

Only a message that is nothing but a choice is one. Anything else would be lost.
"""

from collections.abc import Sequence
from typing import NamedTuple

from core.capture.merging import assign
from core.dialogue.turn import Turn
from core.language.questions import Question
from core.language.terms import terms
from core.language.tokens import is_han
from core.language.words import Word, phrases
from core.recall.citing import entity
from core.recall.gaps import OPTIONS
from core.replies import Reply

LONGEST = 10  # words


class Described(NamedTuple):
    title: str
    known: str  # what else has been said of it


def answer_to_which(turn: Turn, source: str) -> Reply | None:
    """ "Quist", "the one at Acme", "the second one". None for a message that is about something else."""
    memory = turn.brain.memory
    unclear = next((fact for fact in memory.facts_of(source) if fact.candidates and not fact.hidden_by), None)
    options = list(memory.pages(unclear.candidates if unclear else ()).values())[-OPTIONS:]
    known = (" ".join(fact.quote for fact in memory.timeline(page, 20)) for page in options)
    number = choice_in(turn, [Described(page.title, text) for page, text in zip(options, known, strict=True)])
    if number is None:
        return None
    chosen = options[number]
    assign(turn.brain, source, sorted(set.intersection(*(set(page.handles) for page in options))), chosen)
    turn.thread.about = [chosen.id]
    return Reply(intent="remember", text=turn.voice("chosen", name=chosen.title), entities=[entity(chosen)])


def choice_in(turn: Turn, options: Sequence[Described]) -> int | None:
    """The index of the option that the message picks, by its place or by words that only it fits."""
    text = turn.message.text
    if not options or len(text.split()) > LONGEST or text.rstrip().endswith(("?", "？")):
        return None
    said = turn.inquiry(text).question
    talk = {
        i for found in phrases(said.language, said.words, "choice_talk", "filler", "thanks") for i in found
    }
    words = [word for i, word in enumerate(said.words) if i not in talk and word.tag != "mark"]
    if (place := _place(said, words)) is not None:
        return place - 1 if 0 < place <= len(options) else None
    return None if _is_a_statement(said) else _by_description(words, options)


def _place(said: Question, words: Sequence[Word]) -> int | None:
    if len(words) == 1 and words[0].norm.isdecimal() and len(words[0].norm) == 1:
        return int(words[0].norm)
    tokens = said.language.tokens(said.text)
    places = [(i, *said.language.value(tokens, i, "ordinal")) for i in range(len(tokens))]
    for i, length, place in (one for one in places if one[2]):
        rest = [*tokens[:i], *tokens[i + length :]]
        if all(not one.norm.isalnum() or said.language.at([one], 0, "choice_talk", "filler") for one in rest):
            return int(place)
    return None


def _is_a_statement(said: Question) -> bool:
    """ "Met Nora Haddad", or "Nora Haddad is a lawyer"; not "it's Haddad", or "the one who is a lawyer"."""
    clauses = [one for sentence in said.sentences for one in sentence.clauses if not one.link]
    telling = [one for one in clauses if not one.verb.has("correct_talk")]
    if said.says("relative") or any(word.norm == "one" for word in said.words):
        return False
    return any(
        any(word.name for word in one.subject) or (one.tense == "past" and not one.verb.has("be"))
        for one in telling
    )


def _by_description(words: Sequence[Word], options: Sequence[Described]) -> int | None:
    """Every word has to be known of the one that is picked. "Lunch at Fjord" has a word too many."""
    content = (word for word in words if word.name or not word.has("grammar_words", "work"))
    said = {term for word in content for term in terms(word.text) if len(term) == 1 or not is_han(term)}
    titles = [set(terms(one.title)) for one in options]
    said -= set.intersection(*titles)
    by_title = [n for n, title in enumerate(titles) if said and said <= title]
    fitting = by_title or [
        n for n, one in enumerate(options) if said and said <= titles[n] | set(terms(one.known))
    ]
    return fitting[0] if len(fitting) == 1 else None
