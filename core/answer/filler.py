"""Finding words that tell nothing, and trimming a conversation's remarks to those that do.

A mail's header and sign-off, and a chat's greetings and thanks, are left out of what is quoted.
They stay facts, so that forgetting somebody reaches them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from core.answer.evidence import Candidate
from core.folding import words
from core.language.questions.question import Question
from core.language.requests import enquiries
from core.language.requests.segments import Phrasing
from core.language.speakers.turns import is_a_time_stamp, turn_at, turns, without_label
from core.language.words.lexicon import language_of, says
from core.language.words.terms import terms
from core.memory.records import Fact, Source
from core.memory.repository import Memory

_HEADERS = ("From: ", "To: ")

LONGEST = 240  # characters
WEIGHTY_QUESTION = 3  # terms


def without_framing(memory: Memory, facts: Sequence[Fact]) -> list[Fact]:
    """Drops the facts that are only a mail's header or sign-off, or a chat's time stamps or filler.

    A source that has no other line among the facts keeps its first, as the trace of it.
    """
    sources = memory.get_many(Source, {fact.source for fact in facts})
    plain = (fact for fact in facts if fact.source in sources and not fact.predicate)
    texts = {id: source.visible for id, source in sources.items() if source.form != "mail"}
    framing = {
        fact.id
        for fact in plain
        if (
            _frames_a_talk(fact, texts[fact.source])
            if fact.source in texts
            else _frames_a_mail(fact, sources[fact.source])
        )
    }
    told = {fact.source for fact in facts if fact.id not in framing}
    in_reverse = sorted(facts, key=lambda fact: fact.span, reverse=True)
    traces = {fact.source: fact.id for fact in in_reverse if fact.source not in told}
    return [fact for fact in facts if fact.id not in framing or traces.get(fact.source) == fact.id]


def is_only_framing(sentence: Candidate, question: Question) -> bool:
    """Whether the sentence is a mail's header, greeting or sign-off that can't answer this question.

    It may answer who, when or at what address, since a header tells who wrote to whom.
    """
    if sentence.source.form != "mail" or not _frames_a_mail(sentence.fact, sentence.source):
        return False
    return not (question.wants in ("person", "time") or question.says("email_address"))


def _frames_a_talk(fact: Fact, text: str) -> bool:
    if is_a_time_stamp(text, fact.span):
        return True
    talk = turns(text)
    is_spoken = bool(turn_at(talk, fact.span.start).speaker)
    return is_spoken and is_filler(fact.quote, {turn.speaker for turn in talk})


def _frames_a_mail(fact: Fact, mail: Source) -> bool:
    header, _, body = mail.text.partition("\n\n")
    if fact.quote == body or not header.startswith(_HEADERS):
        return False
    if fact.span.start < len(header):
        return True
    said = Phrasing(fact.quote)
    rest = said.after(said.skip(0, "greeting", "thanks", "salutation")).of(fact.quote)
    # A bare name in the middle may be the answer to "who is coming?".
    has_its_place = said.says("greeting", "thanks", "salutation") or body.endswith(fact.quote)
    return has_its_place and set(words(rest)) <= set(words(header))


@dataclass(frozen=True, slots=True)
class Remark:
    """The sentences of one speaker that are quoted together, and any reasons to doubt them."""

    sentences: Sequence[Candidate]
    prompt: Candidate | None = None  # the question that it replies to, if it means little without
    is_contested: bool = False  # another speaker says more on the subject
    is_too_early: bool = False  # said long before the time that is asked about


def asks(sentence: str) -> bool:
    """Whether a sentence is a question, even without the question mark that people omit in a chat."""
    if not sentence[-1:].isalnum():
        return sentence.endswith(("?", "？"))
    language = language_of(sentence)
    tokens = language.tokens(without_label(sentence))
    return any(enquiries.asks(tokens[n:], language) for n in {0, language.at(tokens, 0, "small_talk")})


def is_own_news(sentence: str) -> bool:
    """Whether a sentence is neither a question nor only about the listener."""
    return not asks(sentence) and (not says(sentence, "listener") or says(sentence, "speaker", "speakers"))


def trimmed(
    sentences: Sequence[Candidate], speakers: Collection[str], with_questions: bool
) -> list[Candidate]:
    """Cuts pleasantries from both ends of the sentences, and questions too unless `with_questions`."""
    telling = [
        n
        for n, one in enumerate(sentences)
        if (with_questions or not asks(one.wording)) and not _is_pleasantry(one.wording, speakers)
    ]
    return list(sentences[telling[0] : telling[-1] + 1]) if telling else []


def around(sentences: Sequence[Candidate], key: int) -> list[Candidate]:
    """Gives the sentence at `key` with as many of its neighbours as there is room for.

    People name a subject first, so the sentences after it are taken before those ahead of it.
    """
    first, last, room = key, key, LONGEST - len(sentences[key].wording)
    while last + 1 < len(sentences) and len(sentences[last + 1].wording) <= room:
        last += 1
        room -= len(sentences[last].wording)
    while first and len(sentences[first - 1].wording) <= room:
        first -= 1
        room -= len(sentences[first].wording)
    return list(sentences[first : last + 1])


def is_filler(sentence: str, speakers: Collection[str]) -> bool:
    """Whether a sentence of a conversation is too slight to be quoted alone.

    "Lucky you" and "how was it?" are. "I quit" and "$340" are not.
    """
    told, _ = _beyond_politeness(sentence)
    news = told - set(terms(" ".join(speakers)))
    if asks(sentence):
        return len(news) < WEIGHTY_QUESTION
    is_of_somebody = says(sentence, "speaker") or (news != told and "," not in sentence)  # not "welcome, Ana"
    return not news or not (len(news) > 1 or is_of_somebody or any(map(str.isdigit, "".join(news))))


def _is_pleasantry(sentence: str, speakers: Collection[str]) -> bool:
    told, is_polite = _beyond_politeness(sentence)
    return bool(is_polite or told) and told <= set(terms(" ".join(speakers)))  # "I am" may be the answer


def _beyond_politeness(sentence: str) -> tuple[set[str], bool]:
    """Gives a sentence's terms less greetings and thanks, and whether it had any of those."""
    language = language_of(sentence)
    tokens = language.tokens(without_label(sentence))
    lengths = [language.at(tokens, n, "small_talk", "thanks") for n in range(len(tokens))]
    polite = {start + n for start, length in enumerate(lengths) for n in range(length)}
    return {term for n, one in enumerate(tokens) if n not in polite for term in terms(one.text)}, bool(polite)
