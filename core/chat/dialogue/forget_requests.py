"""Forgetting and erasing, as asked for in a message.

Words go at once only if the request is unmistakable and fits one thing. Erasing always needs a yes.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from core.answer.gaps import ambiguity
from core.capture.owner import facts_naming_owner
from core.capture.readers import intent_of
from core.capture.steps import run_steps
from core.chat.dialogue.offers import Kind, listed, offer, passages
from core.chat.dialogue.receipts import note, set_aside
from core.chat.dialogue.turn import Offer, Option, Turn
from core.errors import Unavailable
from core.facts.pages import is_filed_by_a_guess
from core.language.requests.segments import Phrasing
from core.language.statements.jottings import cut
from core.language.words.lexicon import WordClass, language_of, says
from core.language.words.terms import terms
from core.memory.records import Fact, Page, Repair, Source, Task, blank
from core.repair.erasure import erase
from core.repair.forgetting import (
    MAX_SPANS,
    Place,
    Target,
    everything_on,
    find_target,
    hidden_with_another,
    minding_labels,
    whole,
    whole_note,
    with_earlier_revisions,
)
from core.repair.hiding import hide
from core.repair.undo import finish_undoing
from core.replies import Reply

CAUGHT_UP = 200  # pending sources that are looked at before a search
DESCRIBING = 3  # words; with more, a "forget ..." that fits no note may be a remark
POINTED_AT = 2  # the most sentences of an answer that "that" may stand for
SEARCHED = 50  # the newest repairs that a description is compared with


def forget(turn: Turn) -> Reply:
    """Hides what the message asks to forget, or asks first if that is unclear or would erase it."""
    brain, intent = turn.brain, turn.intent
    if earlier := brain.memory.get(Repair, turn.repair("forget").id):
        return _carry_out(turn, earlier)
    points_back, target = _points_back(turn), _meant(turn)
    options = _options(turn, target)
    erases = intent.for_good
    if waiting := _waiting_to_be_erased(turn, points_back, found=bool(options)):
        options, erases = [Option(repairs=[one.id for one in waiting])], True
    if intent.tentative or turn.was_saved_whole or _may_be_a_change_of_plan(turn, target, options):
        return _kept_and_offered(turn, "erase" if erases else "forget", options)
    if target.unclear:
        gap = ambiguity(brain.memory, turn.voice, target.unclear)
        return _with_its_news(turn, Reply(intent="forget", text=gap.text, gaps=[gap]))
    if not options:
        return _with_its_news(turn, _nothing_forgotten(turn, points_back))
    news = _with_its_news(turn, Reply(intent="forget", text="")).text
    if erases or options[1:] or target.is_a_guess or _takes_guesses_along(turn, target):
        return offer(turn, "erase" if erases else "forget", options).led_by(news)
    return _carry_out(turn, _repair(turn, options[0], _saved_on(turn, options[0]))).led_by(news)


def _kept_and_offered(turn: Turn, kind: Kind, options: Sequence[Option]) -> Reply:
    """Saves a message that may be a note, and offers what it would take if it is a request."""
    if not options:
        return note(turn)
    if turn.intent.also_tells or not says(turn.message.text, "for_good"):
        return offer(turn, kind, options, note(turn))
    # "Permanently delete the door code" proves to be a request if there is such a note. The question leads.
    no_receipt = Reply(intent="forget", text="")
    kept = set_aside(turn, no_receipt, "request_kept")
    return offer(turn, kind, options, no_receipt).followed_by(kept.text.strip())


def forget_these(turn: Turn, target: Target, has_news: bool) -> Reply:
    """Hides words that a language model picked, if the message asks to forget something of those notes.

    It does if the rules find them too, or they have all its words. Otherwise it keeps the message, and
    offers the rules' choices beside the model's.
    """
    option, by_rules = _option(turn, target), list[Option]()
    notes, is_described = {id for id, _ in option.spans}, False
    if turn.intent.kind == "forget":
        with suppress(Unavailable):
            by_rules = _options(turn, _meant(turn))
        wanted = {term for word in turn.inquiry().question.topic("describing") for term in terms(word.text)}
        sources = turn.brain.memory.get_many(Source, notes).values()
        is_described = bool(wanted) and all(wanted <= set(terms(one.told)) for one in sources)
    others = [one for one in by_rules if not notes <= {id for id, _ in one.spans}]
    if (by_rules or is_described) and not (others or has_news):
        return _carry_out(turn, _repair(turn, option, ()))
    receipt = note(turn)
    # A yes takes the message along. Where only the model calls it a request, it may be a note, so show it.
    if turn.intent.kind != "forget" and (own := turn.brain.memory.get(Source, turn.kept)):
        option = option.but(spans=[*option.spans, whole(own)])
    return offer(turn, "forget", [*others, option], receipt)


def _points_back(turn: Turn) -> bool:
    return _only_says(turn.body, "latest", "for_good", "filler", "describing")


def _meant(turn: Turn) -> Target:
    if _points_back(turn):
        return _latest(turn)
    parts, described = [one.of(turn.body) for one in cut(turn.body)], _described(turn)
    if not (parts[1:] and _only_says(parts[0], "latest", "filler")):
        return described
    # What follows "forget that," may be a reason, or may say what is meant.
    options = (
        one for target in (_latest(turn), described) for one in target.options or [target] if one.spans
    )
    return Target(options=tuple(dict.fromkeys(options)), is_a_guess=True)


def _options(turn: Turn, target: Target) -> list[Option]:
    return [_option(turn, one) for one in target.options or [target] if one.spans or one.page]


def _takes_guesses_along(turn: Turn, target: Target) -> bool:
    """Whether a page that is to go has sentences that only a language model has filed under it."""
    page = target.page
    return bool(
        page and any(is_filed_by_a_guess(one, page) for one in turn.brain.memory.timeline(page, MAX_SPANS))
    )


def forget_as_offered(turn: Turn, pending: Offer, option: Option) -> Reply:
    """Forgets or erases what the person has confirmed.

    If the request was saved as a note in case it was a chore, that goes too.
    """
    finish_undoing(brain := turn.brain)
    repairs = [one for one in brain.memory.get_many(Repair, option.repairs).values() if one.state == "done"]
    repair = _repair(turn, option, requests_in(turn, pending, entirely=bool(option.page)))
    if pending.kind == "forget":
        return _carry_out(turn, repair)
    if repair.state == "done":
        hide(brain, repair)
        erase(brain, [*repairs, repair])
    turn.did("repair", repair.id)
    turn.thread.about = []
    is_cut = not option.page and len(option.spans) >= MAX_SPANS
    return turn.reply("forget", "forgot_some" if is_cut else "erased", count=MAX_SPANS)


def requests_in(turn: Turn, pending: Offer, entirely: bool = False) -> list[Place]:
    """Returns the spans that made the request, in the message that was saved with an offer.

    Any news beside them is left out, unless `entirely` is set. A note that goes whole leaves the undo
    list.
    """
    if not (source := turn.brain.memory.get(Source, pending.note)):
        return []
    intent = intent_of(source.text)
    if intent.also_tells and not entirely:
        return [(source.id, span) for span in intent.requests]
    turn.thread.done = [step for step in turn.thread.done if step != ("note", source.id)]
    return [whole(source)]


def _option(turn: Turn, target: Target) -> Option:
    brain, page = turn.brain, target.page.id if target.page else ""
    return Option(
        spans=list(minding_labels(brain, with_earlier_revisions(brain, target.spans), page)), page=page
    )


def _repair(turn: Turn, option: Option, more: Sequence[Place]) -> Repair:
    """Stores and returns the repair that forgets an option's words, and `more`.

    Its page is spared if something has been said of it since its words were listed.
    """
    memory, spans = turn.brain.memory, tuple(dict.fromkeys([*option.spans, *more]))
    page = memory.page(option.page)
    latest = memory.timeline(page, SEARCHED) if page else []
    is_listed = all(any(id == one.source and span.overlaps(one.span) for id, span in spans) for one in latest)
    repair = turn.repair("forget").but(spans=spans, page=option.page if is_listed else "")
    memory.add_missing(Repair, [repair])
    return memory.get(Repair, repair.id) or repair


def _with_its_news(turn: Turn, reply: Reply) -> Reply:
    """Saves any news that came with the request, and puts that receipt before the reply.

    The request itself isn't saved, since it repeats what is to be forgotten.
    """
    if not turn.intent.also_tells:
        return reply
    news = blank(turn.message.text, list(turn.intent.requests)).strip(" ,;-")
    return reply.led_by(f"{note(replace(turn, message=turn.message.but(text=news))).text}\n")


def _saved_on(turn: Turn, option: Option) -> Sequence[Place]:
    """Lists a page's words afresh, so that news sent with the request goes too if it names them."""
    page = turn.brain.memory.page(option.page) if turn.intent.also_tells else None
    return everything_on(turn.brain, page, turn.message.at).spans if page else ()


def _may_be_a_change_of_plan(turn: Turn, target: Target, options: Sequence[Option]) -> bool:
    """Whether "forget ..." may call off a plan, rather than ask to forget a note.

    "Forget the gym on Friday" or "forget passport photos" may, where no note has that day or those
    words.
    """
    question = turn.inquiry().question
    if says(turn.body, "a_memory", "from_memory") or question.language.at(
        question.words, 0, "opens_a_clause"
    ):
        return False
    if target.is_partial or (not options and len(question.topic("describing", "for_good")) > DESCRIBING):
        return True
    is_stated = any(clause.subject for sentence in question.sentences for clause in sentence.clauses)
    if is_stated or not (days := [word.text for word in question.words if word.date]):
        return False
    sources = turn.brain.memory.get_many(Source, [id for one in options for id, _ in one.spans[:SEARCHED]])
    return not any(set(terms(" ".join(days))) <= set(terms(one.text)) for one in sources.values())


def _nothing_forgotten(turn: Turn, points_back: bool) -> Reply:
    if points_back and len(shown := _shown(turn)) > POINTED_AT:
        return turn.reply("forget", "forget_which", count=len(shown))
    sweeps = says(turn.body, "whole_brain") and _only_says(turn.body, "whole_brain", "for_good", "filler")
    return turn.reply("forget", "forget_what" if sweeps else "nothing_to_forget")


def _described(turn: Turn) -> Target:
    """Finds the words that the message describes as those to forget.

    Raises Unavailable if it finds none while the index is behind, since there may still be some.
    """
    brain, may_be_a_chore = turn.brain, turn.intent.tentative
    is_own_name = says(turn.body, "my_name") and _only_says(turn.body, "my_name", "for_good", "describing")
    if is_own_name and (facts := facts_naming_owner(brain)):
        return Target(tuple(dict.fromkeys((fact.source, fact.span) for fact in facts)))
    behind = [task.id for task in islice(brain.memory.every(Task), CAUGHT_UP) if "words" in task.steps]
    failed = any(progress.error for progress in run_steps(brain, behind, ["words"]).values())
    inquiry = turn.inquiry(before_itself=True)
    if may_be_a_chore:  # it is saved as a note, whatever is found
        with suppress(Unavailable):
            return find_target(inquiry, strict=says(turn.body, "elsewhere", "some_time"))
        return Target()
    if (target := find_target(inquiry)) == Target():
        target = hidden_with_another(inquiry, _past(turn.body, "everything", "describing"))
    if target == Target() and failed:
        raise Unavailable(turn.voice("cant_search_to_forget"))
    return target


def _carry_out(turn: Turn, repair: Repair) -> Reply:
    brain = turn.brain
    what, page = listed(turn, repair.spans, [repair.id]), brain.memory.get(Page, repair.page)
    if repair.state == "done":
        hide(brain, repair)
    turn.did("repair", repair.id)
    turn.thread.about = []
    if repair.state == "erased":
        return turn.reply("forget", "erased")
    if page:
        return turn.reply("forget", "forgot_page", name=page.title, what=what)
    reply = turn.reply("forget", "forgot", what=what)
    return (
        reply.followed_by(turn.voice("forgot_some", count=MAX_SPANS))
        if repair.spans[MAX_SPANS - 1 :]
        else reply
    )


def _past(text: str, *classes: WordClass) -> str:
    said = Phrasing(text)
    return said.after(said.skip(0, *classes)).of(text)


def _only_says(text: str, *classes: WordClass) -> bool:
    language = language_of(text)
    tokens, i = [token for token in language.tokens(text) if token.norm[0].isalnum()], 0
    while length := language.at(tokens, i, *classes):
        i += length
    return i == len(tokens)


def _latest(turn: Turn) -> Target:
    """Finds what "forget that" means: what the bot has just shown, or else what it was last told."""
    if shown := _shown(turn):
        return Target(() if shown[POINTED_AT:] else shown)
    repair = turn.last_repair
    source = turn.brain.memory.get(Source, repair.added) if repair else turn.last_note
    return whole_note(turn.brain, source) if source else Target()


def _shown(turn: Turn) -> tuple[Place, ...]:
    """Returns the sentences of the last answer. Empty for "forget that note", the last one told."""
    facts = () if says(turn.body, "a_note") else turn.brain.memory.get_many(Fact, turn.thread.shown).values()
    return tuple(dict.fromkeys((fact.source, fact.span) for fact in facts if not fact.hidden_by))


def _waiting_to_be_erased(turn: Turn, points_back: bool, found: bool) -> list[Repair]:
    """Finds the forgettings that "erase it now" means, among those waiting for their week to end."""
    if not (turn.intent.for_good or says(turn.message.text, "erase")):
        return []
    waiting = turn.brain.memory.erasable()
    if says(turn.body, "all_forgotten"):
        return waiting
    if found:
        return []
    return [one for one in waiting if one == turn.last_repair] if points_back else described(turn, waiting)


def described(turn: Turn, repairs: Sequence[Repair], share: float = 0.5) -> list[Repair]:
    """Finds the one repair whose hidden words best fit the message, if they hold `share` of its words.

    A repair that forgot the very page that is named comes before one that only mentions it.
    """
    inquiry, repairs = turn.inquiry(), repairs[:SEARCHED]
    topic = inquiry.question.topic(
        "describing", "memory", "for_good", "forget", "undo_object", "everything", "a_memory"
    )
    dates = (word for word in inquiry.question.words if word.date)
    wanted = set(terms(" ".join([*(word.text for word in (*topic, *dates)), *inquiry.by_text])))
    pages = turn.brain.memory.get_many(Page, [one.page for one in repairs])

    def fit(repair: Repair) -> tuple[bool, int]:
        title = pages[repair.page].title if repair.page in pages else ""
        said = set(terms(" ".join([title, *passages(turn, repair.spans, [repair.id])])))
        return wanted <= set(terms(title)), len(wanted & said)

    best = max(repairs, key=fit, default=None)
    return [best] if best and fit(best)[1] >= share * len(wanted) > 0 else []
