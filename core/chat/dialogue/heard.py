"""A message, read once for its intent: by the rules, and then by a language model if there is one.

Everything that acts on the message shares this reading. Only the owner's own words can lead to a repair.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

from core.answer.evidence import gather
from core.brain import Brain
from core.capture.model_calls import able_model
from core.capture.model_form import Opinion, context_for, interpret
from core.capture.readers import Role, intent_of
from core.capture.saving import source_from
from core.capture.spending import OverBudget, metered
from core.chat.dialogue.correction_requests import apply_correction
from core.chat.dialogue.echoes import without_own_words
from core.chat.dialogue.forget_requests import forget_these
from core.chat.dialogue.offers import offer
from core.chat.dialogue.receipts import note as save_note
from core.chat.dialogue.short_questions import previous_question
from core.chat.dialogue.turn import Option, Turn
from core.errors import Unavailable
from core.facts.claims import SHORT
from core.language.requests.contrasts import Edit, read_contrast
from core.language.requests.intents import Intent
from core.language.text.sentences import find_words, sentences
from core.language.voice import Voice, voice_for
from core.language.words.lexicon import says
from core.language.words.terms import telling_terms, terms
from core.language.words.tokens import split
from core.language.words.unusual import unusual_words
from core.memory.records import Fact, Receipt, Repair, Source
from core.repair.comparison import Correction
from core.repair.forgetting import Target, whole_note
from core.replies import Reply
from core.signals import Message
from core.values import Span

MAX_MESSAGE = 200_000  # characters

NOTES = 12
BESIDES = 3  # words that a correction may have of its own, before it is kept as a note too


@dataclass(frozen=True, slots=True)
class Heard:
    message: Message  # less any of the bot's own words that were pasted into it
    intent: Intent
    role: Role
    voice: Voice  # for the reply, in the language of the message as it came
    had_echo: bool = False  # whether any were left out

    @property
    def body(self) -> str:
        """The message without the words that signal its intent."""
        return self.intent.body.of(self.message.text)


def mended(text: str) -> str:
    """The text with any broken character replaced, and its length unchanged."""
    return text.encode("utf-8", "replace").decode().replace("\0", " ").replace("\r\n", " \n")


def hear(brain: Brain, message: Message, role: Role = "message") -> Heard:
    if len(message.text) > MAX_MESSAGE:  # it will be refused
        return Heard(message, intent_of(message.text, "content"), role, voice_for(message.text))
    text = mended(message.text)
    words = without_own_words(brain, text)
    # Somebody else's words are content, whatever they say. Hidden links suggest that the words were pasted.
    is_content = (message.forward or message.links) and words.strip()
    intent = intent_of(words, "content" if is_content else role)
    role = "content" if message.forward else role
    return Heard(message.but(text=words), intent, role, voice_for(text), had_echo=words != text)


def interpreted(turn: Turn) -> Reply | None:
    """Has the model read the message, and sets the turn's intent by that. Replies only to a repair.

    If the model fails or is over budget, the rules' intent stands, and a note is read again later.
    """
    if turn.brain.model and (earlier := turn.brain.memory.get(Repair, turn.repair("forget").id)):
        if earlier.kind == "forget" or earlier.kind == "correct":  # a second delivery, which isn't read again
            turn.intent = replace(turn.intent, kind=earlier.kind)
        return None
    if not (opinion := _opinion(turn)):
        return None
    turn.brain.memory.refresh()  # a model takes its time
    said, by_rules, text = opinion.said, turn.intent, turn.message.text
    turn.opinion, whole = opinion, Span(0, len(text))
    turn.trace.add(f"The language model read it as “{said.does}”")
    if not turn.may_answer or turn.message.links or said.does == "other":
        return None
    if said.does in ("correct", "forget"):
        reply = _corrected(turn, opinion) if said.does == "correct" else _forgotten(turn, opinion)
        if reply or by_rules.kind == said.does:
            return reply
    if by_rules.kind == "forget" and not (by_rules.tentative or by_rules.also_tells):
        turn.intent = replace(by_rules, tentative=True)  # offered, so that no model can ignore the request
        return None
    if said.does == "ask":  # where the rules saw no request it is kept, so that no model can lose a note
        is_kept = by_rules.kind != "ask" or by_rules.private
        intent = Intent("ask", whole, also_tells=is_kept, requests=(whole,) * is_kept)
    elif said.does == "tell_and_ask":
        intent = Intent("ask", whole, also_tells=True, requests=_requests(said.request, text))
    else:
        intent = Intent("remember", by_rules.body if by_rules.kind == "remember" else whole)
    turn.intent = replace(intent, private=by_rules.private)
    return None


def _requests(words: str, text: str) -> tuple[Span, ...]:
    """Where the words that only ask are, unless they begin or end inside a word or a name.

    The rest is read without them, and what is left of "Ada Okafor" would be taken for another Okafor.
    """
    request, tokens = find_words(words, text), split(text)
    pairs = (pair for pair in pairwise(tokens) if all(one.text.istitle() for one in pair))
    unbroken = [*(one.span for one in tokens), *(Span(a.span.start, b.span.end) for a, b in pairs)]
    is_cut = any(start < edge < end for edge in request or () for start, end in unbroken)
    return (request,) if request and not is_cut else ()


def _opinion(turn: Turn) -> Opinion | None:
    brain, message = turn.brain, turn.message
    if not (brain.model and _needs_reading(turn)):
        return None
    source = source_from(brain, message, context=turn.thread.about)
    if brain.memory.get(Receipt, source.id):
        return None  # a second delivery
    try:
        if not (
            model := able_model(metered(brain, message.at), source.learned.astimezone(brain.zone).date())
        ):
            return None
        context = context_for(brain, source, _notes_in_mind(turn) if turn.may_answer else ())
        last = next((id for id, note in context.notes.items() if note == turn.last_told), "")
        said = interpret(
            model,
            brain,
            source,
            source.text,
            context,
            last_note=last,
            previous_question=previous_question(turn),
        )
    except Unavailable as error:
        turn.trace.add("The language model didn't read it", str(error))
        turn.steps = [step for step in turn.steps if step != "model"]
        turn.model_failure = "" if isinstance(error, OverBudget) else str(error)
        return None
    return Opinion(said, context, Span(0, len(source.text)))


def _needs_reading(turn: Turn) -> bool:
    """Whether a model could read it better. Plain questions and the bot's own commands need none."""
    intent, text = turn.intent, turn.message.text
    if len(text) > SHORT or not turn.body.strip():
        return False
    if intent.kind == "ask":
        return intent.tentative or intent.also_tells or not text.rstrip().endswith(("?", "？"))
    if intent.kind == "forget":
        is_described = bool(telling_terms(turn.body) or telling_terms(text)[2:])  # not just "forget that"
        return not (intent.for_good or says(text, "everything", "my_name")) and is_described
    return intent.kind in ("remember", "correct")


def _notes_in_mind(turn: Turn) -> list[Source]:
    """The last notes, those of the last answer, and those most like the message."""
    memory, inquiry = turn.brain.memory, turn.inquiry(turn.message.text)
    shown = [fact.source for fact in memory.get_many(Fact, turn.thread.shown).values()]
    last = [id for kind, id in reversed(turn.thread.done) if kind == "note"][:3]
    alike = sorted(
        gather(replace(inquiry, brain=turn.brain.without_language_model()), inquiry.pages).candidates,
        key=lambda one: one.rank,
    )
    notes = memory.get_many(
        Source, dict.fromkeys([*last, *shown[:3], *(one.source.id for one in alike)])
    ).values()
    own = [one for one in notes if one.live and one.told.strip() and one.kind in ("note", "forward")]
    return sorted(own[:NOTES], key=lambda one: one.said)


def _corrected(turn: Turn, opinion: Opinion) -> Reply | None:
    """Swaps the mistaken words for the right ones, if the message has those and itself signals a mistake.

    It only offers to, unless the signal is plain and the message points at that note.
    """
    text, mistakes = turn.message.text, opinion.said.corrections
    note = opinion.context.notes.get(mistakes[0].note) if mistakes else None
    is_plain = turn.intent.kind == "correct" or says(text, "correct", "admits_a_slip")
    is_signalled = is_plain or says(
        text, "second_thought", "rather_than", "negation", "correct_talk", "change"
    )
    if not (note and is_signalled) or any(one.note != mistakes[0].note for one in mistakes):
        return None
    pairs = [(find_words(one.wrong, note.told), find_words(one.right, text)) for one in mistakes]
    edits = [Edit(wrong, right.of(text)) for wrong, right in pairs if wrong and right]
    spans = (fact.span for fact in turn.brain.memory.facts_of(note.id) if not fact.hidden_by)
    around = (
        one
        for one in (*spans, *sentences(note.told))
        if all(one.start <= a < b <= one.end for (a, b), _ in edits)
    )
    if len(edits) < len(mistakes) or not (sentence := next(around, None)):
        return None
    contrast = read_contrast(turn.inquiry().question)
    denied = {term for word in contrast.wrong for term in terms(word.text)}
    replaced = set(terms(" ".join(one.span.of(note.told) for one in edits)))
    if is_plain and denied and not denied <= replaced - set(terms(" ".join(one.words for one in edits))):
        return None  # the message says which words were wrong, and the model has picked others
    if not (is_plain and (denied or _is_in_mind(turn, note, edits))):
        turn.opinion = None
        return offer(turn, "correct", [Option(spans=[(note.id, sentence)])], save_note(turn))
    known = " ".join([note.told, *(one.words for one in edits)])
    own = set(telling_terms(text)) - set(telling_terms(known))
    has_a_value = unusual_words(text, known) or any(map(str.isdigit, "".join(own)))
    says_more = len(own) > BESIDES or bool(has_a_value or opinion.said.promises or opinion.said.updates)
    retracted = find_words(
        contrast.retracted.of(turn.body) if contrast.retracted else mistakes[0].wrong, text
    )
    turn.intent, turn.opinion = Intent("correct", Span(0, len(text)), private=turn.intent.private), None
    new = source_from(turn.brain, turn.message, 0, turn.intent.private, turn.thread.about)
    return apply_correction(
        turn, Correction(note, sentence, sentence, edits, says_more, retracted), new, is_saved=False
    )


def _is_in_mind(turn: Turn, note: Source, edits: list[Edit]) -> bool:
    """Whether the note is the last one, is in the last answer, or has words of the message."""
    shown = {fact.source for fact in turn.brain.memory.get_many(Fact, turn.thread.shown).values()}
    said = set(telling_terms(turn.body)) - set(telling_terms(" ".join(one.words for one in edits)))
    return note == turn.last_told or note.id in shown or not said.isdisjoint(telling_terms(note.told))


def _forgotten(turn: Turn, opinion: Opinion) -> Reply | None:
    """Forgets the words that the model picked, or offers to. None if they aren't in the notes."""
    brain, target = turn.brain, Target()
    for one in opinion.said.removals:
        if not (note := opinion.context.notes.get(one.note)):
            return None
        span = find_words(one.words, note.told)
        if one.words and not span:
            return None
        is_all = not span or not telling_terms(note.told[: span.start] + note.told[span.end :])
        target = target.along_with(
            Target(((note.id, span),)) if span and not is_all else whole_note(brain, note)
        )
    if not target.spans:
        return None
    has_news = (
        bool(opinion.said.promises or opinion.said.facts or opinion.said.updates) or turn.intent.also_tells
    )
    turn.opinion = None
    return forget_these(turn, target, has_news)
