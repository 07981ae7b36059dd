"""Answers to the bot: a yes or a no to an offer, or the choice after "Which Nora do you mean?".

Only a message that is nothing but an answer counts as one. Any other lets the offer lapse.
"""

from collections.abc import Sequence
from typing import NamedTuple

from core.answer.citations import entity
from core.answer.gaps import OPTIONS
from core.chat.dialogue.correction_requests import correct_as_offered
from core.chat.dialogue.forget_requests import forget_as_offered
from core.chat.dialogue.offers import offer, passages, places_of
from core.chat.dialogue.turn import Offer, Option, Turn, confirmed_by, load_thread, record_consent
from core.chat.dialogue.undo_requests import restore_as_offered
from core.language.questions.question import Question
from core.language.requests.segments import Phrasing
from core.language.words.lexicon import WordClasses
from core.language.words.terms import terms
from core.language.words.tokens import is_han
from core.language.words.units import Word, phrases
from core.memory.records import Repair
from core.repair.merges import assign
from core.replies import Reply

_BESIDES: WordClasses = ("filler", "thanks", "forget", "restore", "latest", "for_good", "stands_for_thing")

LONGEST = 10  # words


def answer_to_offer(turn: Turn, pending: Offer) -> Reply | None:
    """Carries out, drops or repeats an offer, as the message says. None if it is no answer."""
    if confirmed := confirmed_by(turn.brain, turn.message):
        return _delivered_again(turn, confirmed)
    said = Phrasing(turn.message.text)
    if said.at(said.start, "declines") and said.only_left(0, "declines", "filler", "thanks"):
        return turn.reply("chat", "declined")
    confirms = said.says("confirms") and said.only_left(0, "confirms", "yes", "all_of_them", *_BESIDES)
    if len(pending.options) == 1:
        return _carried_out(turn, pending, pending.options[0]) if confirms else None
    if not (chosen := _chosen(turn, pending, said)):
        return _asked_again(turn, pending, pending.options) if confirms else None
    # What can't be undone is shown once more, alone.
    return (
        _asked_again(turn, pending, [chosen])
        if pending.kind == "erase"
        else _carried_out(turn, pending, chosen)
    )


def _chosen(turn: Turn, pending: Offer, said: Phrasing) -> Option | None:
    is_all = said.says("all_of_them") and said.only_left(0, "all_of_them", "confirms", *_BESIDES)
    if is_all and pending.kind != "correct":
        spans = dict.fromkeys(span for one in pending.options for span in one.spans)
        return Option(spans=list(spans), repairs=[id for one in pending.options for id in one.repairs])
    texts = (" ".join(passages(turn, places_of(turn, one))) for one in pending.options)
    number = choice_in(turn, [Described("", text) for text in texts])
    return None if number is None else pending.options[number]


def _asked_again(turn: Turn, pending: Offer, options: list[Option]) -> Reply:
    reply = offer(turn, pending.kind, options)
    turn.thread.offer = turn.thread.offer and turn.thread.offer.but(note=pending.note)
    return reply


def _delivered_again(turn: Turn, confirmed: Offer) -> Reply:
    """Finishes and reports what the message agreed to before. An offer that was made since stays open."""
    waiting = load_thread(turn.brain, turn.message).offer
    turn.thread.offer = waiting if waiting and waiting.id != confirmed.id else None
    repair = turn.brain.memory.get(Repair, turn.repair("forget").id)
    if repair and repair.is_taken_back:
        return turn.reply("chat", "undone_since")
    return _repaired(turn, confirmed, confirmed.options[0])


def _carried_out(turn: Turn, pending: Offer, option: Option) -> Reply:
    record_consent(turn, pending.but(options=[option]))
    return _repaired(turn, pending, option)


def _repaired(turn: Turn, pending: Offer, option: Option) -> Reply:
    if pending.kind == "correct":
        return correct_as_offered(turn, pending, option)
    return (restore_as_offered if pending.kind == "restore" else forget_as_offered)(turn, pending, option)


class Described(NamedTuple):
    """An option as words that an answer can be matched against."""

    title: str
    known: str  # what else has been said of it


def answer_to_which(turn: Turn, source: str) -> Reply | None:
    """Files a note's unclear name under the page that the message picks. None if it picks none.

    The answer may be "Quist", "the one at Acme" or "the second one".
    """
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
    """Returns the index of the option that the message picks, by position or by words only it fits."""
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
    """Whether the message tells something new, and so isn't picking an option.

    "Met Nora Haddad" and "Nora Haddad is a lawyer" do. "It's Haddad" and "the one who is a lawyer"
    don't.
    """
    clauses = [one for sentence in said.sentences for one in sentence.clauses if not one.link]
    telling = [one for one in clauses if not one.verb.has("correct_talk")]
    if said.says("relative") or any(word.norm == "one" for word in said.words):
        return False
    return any(
        any(word.name for word in one.subject) or (one.tense == "past" and not one.verb.has("be"))
        for one in telling
    )


def _by_description(words: Sequence[Word], options: Sequence[Described]) -> int | None:
    """Returns the index of the only option that all the words fit, or None.

    Every word has to be known of that option: "Lunch at Fjord" has a word too many.
    """
    content = (word for word in words if word.name or not word.has("grammar_words", "work"))
    said = {term for word in content for term in terms(word.text) if len(term) == 1 or not is_han(term)}
    titles = [set(terms(one.title)) for one in options]
    said -= set.intersection(*titles)
    by_title = [n for n, title in enumerate(titles) if said and said <= title]
    fitting = by_title or [
        n for n, one in enumerate(options) if said and said <= titles[n] | set(terms(one.known))
    ]
    return fitting[0] if len(fitting) == 1 else None
