"""Mails that answer a request, enclose what was promised or say that it has come."""

from collections.abc import Iterator, Sequence

from core.brain import Brain
from core.facts.claims import sentence_fact
from core.facts.pages import MAX_ABOUT
from core.language.words.lexicon import says
from core.language.words.terms import keys_of, read_deed
from core.memory.records import OWNER, Fact, Page, Source


def closed_loops(
    brain: Brain, mail: Source, sender: Page, told: Sequence[Fact], promises: Sequence[Fact]
) -> Iterator[Fact]:
    """Updates for the requests that a mail replies to, and the promises that it keeps or acknowledges.

    `told` are the facts of its own sentences.
    """
    origins = brain.memory.get_many(Source, {one.source for one in promises})
    for promise in (one for one in promises if told and one.source in origins):
        in_thread, is_theirs = origins[promise.source].page == mail.page, promise.subject in sender.ids
        if (
            in_thread
            and is_theirs
            and origins[promise.source].author != mail.author
            and says(promise.quote, "asks_a_favour")
        ):
            sentence: Fact | None = told[0]
        elif is_theirs or promise.object in sender.ids:
            concerns = in_thread or {promise.subject, promise.object} <= {*mail.meant.values(), OWNER}
            sentence = next(
                (one for one in told if concerns and _hands_over(one.quote, promise, is_theirs)), None
            )
        else:
            continue
        if sentence:
            about = tuple(dict.fromkeys([*sentence.about, *promise.about]))[:MAX_ABOUT]
            yield sentence_fact(mail, sentence.span).but(target=promise.id, value="done", about=about)


def _hands_over(sentence: str, promise: Fact, by_the_debtor: bool) -> bool:
    """Whether a sentence says that the promised thing is enclosed, or has come."""
    deed = read_deed(promise.value)
    shared = (deed.keys - {deed.verb}) & set(keys_of(sentence))
    names_it = bool(set(deed.thing[-1:]) & shared) or len(shared) > 1
    return (
        names_it
        and says(sentence, "encloses" if by_the_debtor else "acknowledges")
        and not says(sentence, "future", "negation")
    )
