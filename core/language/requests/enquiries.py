"""Which part of a message asks, with or without a question mark, and whether the rest tells something that
must be kept.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.language.requests.segments import Phrasing, Segment, segments
from core.language.speakers.turns import without_label
from core.language.words.dictionary import is_ordinary, lemmas
from core.language.words.lexicon import Language, WordClasses, language_of
from core.language.words.shapes import Shapes
from core.language.words.tokens import Token, is_han
from core.values import Span

_LEAD_IN: WordClasses = (
    "seeing",
    "meeting",
    "contact_noun",
    "time_word",
    "weekday",
    "named_day",
    "clock_unit",
    "filler",
)

_AUXILIARY: WordClasses = ("be", "have", "do", "modal")


@dataclass(frozen=True, slots=True)
class Enquiry:
    """The question in a message, and whether the message also tells something."""

    question: Span
    requests: tuple[Span, ...] = ()  # the parts that tell nothing, if any other part may
    tells: bool = False  # another part surely does
    may_tell: bool = False  # "Ana has left Acme?", "should we take the 50k offer?"


def enquiry_in(said: Phrasing) -> Enquiry:
    """Separates the question in a message from any news that comes with it.

    The message must ask something, by its grammar or by its question mark.
    """
    whole = said.after(said.start)
    parts = [part for one in segments(said.text, said.language) for part in _clauses(one)]
    asking = [part for part in parts if _is_interrogative(part)]
    told = [part for part in parts if part not in asking and _is_news(part, parts, asking)]
    if not asking:  # only its question mark asks
        return Enquiry(whole, may_tell=bool(told))
    others = [part for part in parts if part not in asking and _stands_apart(part, parts, asking)]
    # "Ask the pharmacy: can it go down a tube?" is a note, and "at the shop, what size is Ana?" may be one.
    if not told and others:
        is_labelled = any(map(_is_a_label, others)) and not said.says("brief", "promises")
        return Enquiry(whole, () if is_labelled else (said.whole,), tells=True)
    if not told:
        if any(part.says("breaks_news") for part in asking):
            return Enquiry(whole, may_tell=True)
        weighs = any(_may_hold_news(part) for part in asking)
        return Enquiry(whole, (said.whole,), may_tell=True) if weighs else Enquiry(whole)
    if said.says("brief", "seeing", "promises") and all(map(_only_leads_in, told)):
        return Enquiry(whole, (said.whole,), tells=True)
    requests = tuple(_requests(said, parts, asking, told))
    return Enquiry(Span(requests[0].start, requests[-1].end), requests, tells=True)


def _clauses(part: Segment) -> list[Segment]:
    """Cuts a segment where a question or a reason begins with no pause: "Tom quit who replaces him"."""
    at, first = part.shapes, part.skip(0, "filler", "conjunction")
    opens_asking = _is_interrogative(part)
    for i in range(first + 2, len(part.tokens) - 1):
        if opens_asking:
            if part.at(i, "gives_a_reason") and part.cut(i)[1].has_a_verb:
                return part.cut(i)
        elif part.at(i, "brief_request", "proposes") or (at.has(i, "wh") and at.has(i + 1, "do", "modal")):
            return part.cut(i)
    return [part]


def _is_interrogative(part: Segment) -> bool:
    """Whether the segment is a question by its grammar.

    "Ana works where?" is, and "Ana works at Acme?" is not.
    """
    first = part.skip(0, "filler", "conjunction", "second_thought")
    words = [token for token in part.tokens if token.norm != "again"]
    ends_open = "?" in part.pause and bool(words) and "wh" in part.language.classes(words[-1].norm)
    inverts = "?" in part.pause and part.at(first, "wh", "be", "do", "modal", "have") > 0
    is_elided = part.shapes.norm(first) in ("had", "been", "being")  # had lunch with Bo, good?
    if (ends_open or (inverts and not is_elided)) and not is_han(part.tokens[-1].norm):
        return True
    return bool(part.at(first, "proposes")) or asks(part.tokens[first:], part.language)


def _is_news(part: Segment, parts: list[Segment], asking: list[Segment]) -> bool:
    """Whether a segment that doesn't ask tells something to keep.

    Without a verb, a part of a question mostly sets its scene or lists its choices.
    """
    own = [one for one in asking if one.sentence == part.sentence]
    if not own:
        links = part.says("preposition") or any(token.norm.endswith("ing") for token in part.tokens)
        is_a_search = len(parts) == 1 and not part.has_a_verb and (len(part.content()) < 4 or not links)
        has_a_figure = any(token.norm[0].isdigit() for token in part.tokens) or part.says("hedge")
        is_a_statement = len(part.substance) > (0 if part.has_a_verb else 1 if asking else 2)
        return (part.tells or is_a_statement or part.says("hedge")) and (has_a_figure or not is_a_search)
    if part.span > own[0].span:
        before = parts[parts.index(part) - 1]
        has_a_subject = not part.at(0, "relative", "be", "have", "do", "conjunction")
        is_labelled = ":" in before.pause and "?" not in parts[-1].pause
        return is_labelled or (part.tells and part.has_a_verb and has_a_subject)
    return part.tells and (part.has_a_verb or not part.at(0, "preposition"))


def _stands_apart(part: Segment, parts: list[Segment], asking: list[Segment]) -> bool:
    """Whether the segment has words of its own, and doesn't just go on with the question.

    A few words after a comma only go on with it: "which is nearer, Porto or Lisbon?".
    """
    before = parts[parts.index(part) - 1]
    goes_on = part.span > asking[0].span and before.sentence == part.sentence and before.pause in (",", "(")
    is_a_choice = any(token.norm == "or" for token in part.tokens)
    return _has_words_of_its_own(part) and not (goes_on and (is_a_choice or len(part.substance) < 3))


def _has_words_of_its_own(part: Segment) -> bool:
    """Whether the segment holds more than a name, or words such as "quick question".

    In a label, any word but a given name will do.
    """
    at, is_a_label = part.shapes, _is_a_label(part)
    own = (part.tokens.index(token) for token in part.substance)
    return any(
        not (at.given(i) or (not is_a_label and (at.surname(i) or at.has(i, "questions")))) for i in own
    )


def _is_a_label(part: Segment) -> bool:
    return ":" in part.pause or "-" in part.pause


def _may_hold_news(question: Segment) -> bool:
    """Whether the question itself may tell something new.

    For example: "should we take the 50k?", "does Bea know the meeting moved?", "why did Joe quit
    yesterday?".
    """
    first = question.skip(0, "filler")
    if question.at(first, "proposes"):
        return question.tells
    found = question.language.find(question.tokens, "takes_for_granted")
    if (
        not found
        or question.says("brief", "promises", "knows_any", "expertise")
        or found.stop == len(question.tokens)
    ):
        return False
    rest = question.cut(found.stop)[-1]
    if question.at(found.start, "wh", "modal"):
        return rest.tells and (rest.says("named_day") or any(one.norm[0].isdigit() for one in rest.tokens))
    is_yes_or_no = question.at(first, "be", "do", "have") and not rest.says("wh", "condition")
    return bool(is_yes_or_no) and rest.tells and rest.has_a_verb and not rest.at(0, "be", "have", "do")


def _only_leads_in(part: Segment) -> bool:
    """Whether the segment only leads in to a request for a brief, as "Seeing Ana at 3" does.

    "Saw Ana at 3" is news.
    """
    at = part.shapes
    is_past = any(
        at.surely_finite(i) and not at.has(i, "be", "have", "meeting") for i in range(len(part.tokens))
    )
    others = [token for token in part.content(*_LEAD_IN) if not token.norm[0].isdigit()]
    return part.says(*_LEAD_IN[:3]) and not is_past and len(others) <= (5 if is_han(at.norm(0)) else 3)


def _requests(
    said: Phrasing, parts: list[Segment], asking: list[Segment], told: list[Segment]
) -> Iterator[Span]:
    """Yields each question's span, from its first word to its sentence's end or to the next news."""
    start: int | None = None
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        start = part.span.start if start is None and part in asking else start
        if start is not None and (not following or following in told or following.sentence != part.sentence):
            end = following.span.start if following else said.whole.end
            yield Span(start, len(said.text[:end].rstrip()))
            start = None


def asks(tokens: Sequence[Token], language: Language) -> bool:
    """Whether the tokens ask something, by a question mark, a request or their word order."""
    words = [token for token in tokens if token.norm[0].isalnum() or token.norm in ("'s", "¿")]
    at = Shapes(words, (), language, (), (), casual=True)
    if not words or (language.at(words, 0, "musing", "hedge") and not language.at(words, 0, "asks", "modal")):
        return False
    ending = [token.norm for token in tokens if token.span > words[-1].span]
    particle = any(language.at(words, i, "question_particle") == len(words) - i for i in range(len(words)))
    if "?" in ending or particle or language.at(words, 0, "asks", "brief"):
        return True
    if language.find(words, "wh_anywhere"):
        return not language.find(words, "not_asking", "report")
    if not language.has_grammar:
        return at.has(0, "wh") or bool(language.at(words, 0, "wh"))
    labelled = any(token.norm == ":" for token in tokens)
    asking = _opens_with_wh(at) or _is_inverted(at) or _ends_in_a_question(at)
    return not labelled and (asking or _follows_a_setting(tokens, at))


def _follows_a_setting(tokens: Sequence[Token], at: Shapes) -> bool:
    """Whether a question follows a phrase with no verb and a comma: "in the shop, what size is Ana"."""
    comma = next((i for i, token in enumerate(tokens) if token.norm == ","), 0)
    sets_the_scene = comma and at.has(0, "preposition") and not any(map(at.surely_finite, range(comma)))
    return bool(sets_the_scene) and not at.has(comma, "relative") and asks(tokens[comma + 1 :], at.language)


def _opens_with_wh(at: Shapes) -> bool:
    """Whether a word such as "what" opens a question, as in "what does she want".

    It doesn't in "what she wants is ..." or "when Ana calls, ...".
    """
    wh = int(at.has(0, "preposition"))
    if not at.has(wh, "wh"):
        return False
    if at.language.at(at.tokens, wh, "only_asks") and not at.language.find(at.tokens, "be"):
        return True
    is_who = at.norm(wh) == "who"
    takes_noun = at.norm(wh) in ("what", "which", "how", "whose", "who")
    for i in range(wh + 1, min(wh + 6, len(at.tokens))):
        is_first = i == wh + 1
        if at.has(i, *_AUXILIARY, "negation"):  # but not "what matters most is speed"
            return not (at.finite(wh + 1) and at.has(wh + 2, "indefinite", "adverb") and i == wh + 3)
        if at.norm(wh) == "how" and i == wh + 2 and at.norm(i) in ("a", "an"):  # how big a share
            continue
        if not takes_noun or at.has(i, "pronoun", "determiner", "possessive", "infinitive"):
            return is_who and not is_first
        may_be_noun = "NOUN" in lemmas(at.norm(i)) and (is_first or at.has(i + 1, *_AUXILIARY))
        if at.finite(i) and (is_who or not may_be_noun):
            return is_who or not at.language.find(at.tokens[i + 1 :], "be")  # what worked was the demo
        if is_first and _looks_like_a_name(at, i):
            return False
    return True


def _is_inverted(at: Shapes) -> bool:
    """Whether an auxiliary opens a question, as in "is Ana vegan".

    It doesn't in "did the taxes" or "Will Turner is our banker".
    """
    if len(at.tokens) < 3 or not at.has(0, *_AUXILIARY) or at.norm(0) in ("had", "be", "been", "being"):
        return False
    if at.norm(0) in ("is", "are", "does", "has") or at.has(
        1, "nominative", "listener", "there", "any_person"
    ):
        return True
    has_own_verb = any(at.finite(i) or at.has(i, "genitive", "modal") for i in (2, 3))
    return at.norm(0) != "have" and (_looks_like_a_name(at, 1) or at.given(1)) and not has_own_verb


def _ends_in_a_question(at: Shapes) -> bool:
    """Whether a question begins part of the way through: "seeing ana in ten what do i need to know"."""
    for i in range(len(at.tokens)):
        if at.has(i, "wh") and at.has(i + 1, "do", "modal") and at.has(i + 2, "speaker", "speakers"):
            return True
    request = at.language.find(at.tokens, "brief_request")
    return request is not None and not at.has(request.start - 1, "future", "infinitive")  # she will brief me


def _looks_like_a_name(at: Shapes, i: int) -> bool:
    return not is_ordinary(at.norm(i)) and not at.language.classes(at.norm(i))


def is_a_question(sentence: str) -> bool:
    """Whether a sentence is a question, even without the question mark that people omit in a chat."""
    if not sentence[-1:].isalnum():
        return sentence.endswith(("?", "？"))
    language = language_of(sentence)
    tokens = language.tokens(without_label(sentence))
    return any(asks(tokens[n:], language) for n in {0, language.at(tokens, 0, "small_talk")})
