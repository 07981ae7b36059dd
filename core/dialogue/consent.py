"""The answer to an offer: a yes, a no, or a choice. Any other message lets the offer lapse."""

from core.dialogue.choosing import Described, choice_in
from core.dialogue.correcting import correct_as_offered
from core.dialogue.forgetting import forget_as_offered
from core.dialogue.offers import offer, places_of
from core.dialogue.passages import passages
from core.dialogue.turn import Offer, Option, Turn
from core.dialogue.undoing import restore_as_offered
from core.language.phrasing import Phrasing
from core.replies import Reply

_BESIDES = ("filler", "thanks", "forget", "restore", "latest", "for_good", "stands_for_thing")


def answer_to_offer(turn: Turn, pending: Offer) -> Reply | None:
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
    made = [turn.repair("forget").id, turn.repair("correct").id]  # by an earlier delivery of this message
    texts = (" ".join(passages(turn, places_of(turn, one), made)) for one in pending.options)
    number = choice_in(turn, [Described("", text) for text in texts])
    return None if number is None else pending.options[number]


def _asked_again(turn: Turn, pending: Offer, options: list[Option]) -> Reply:
    reply = offer(turn, pending.kind, options)
    turn.thread.offer = turn.thread.offer and turn.thread.offer.model_copy(update={"note": pending.note})
    return reply


def _carried_out(turn: Turn, pending: Offer, option: Option) -> Reply:
    if pending.kind == "correct":
        return correct_as_offered(turn, pending, option)
    return (restore_as_offered if pending.kind == "restore" else forget_as_offered)(turn, pending, option)
