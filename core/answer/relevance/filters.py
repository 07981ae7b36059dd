"""The tests that rule a sentence out as an answer. Each is filed under the reason that `--explain` gives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from core.answer.evidence import Candidate
from core.answer.filler import is_only_framing
from core.answer.inquiry import Inquiry, Named
from core.answer.relevance.eligibility import is_about, is_in_time
from core.answer.relevance.ownership import (
    Deed,
    is_of_another_role,
    is_of_their_relative,
    is_somebody_elses,
    roles_asked_about,
)
from core.answer.relevance.structure import Lookup
from core.language.words.units import Word

Filters = Mapping[str, Callable[["Screen", Candidate], bool]]


class Screen:
    """One question, with what the filters need to know about it."""

    def __init__(self, inquiry: Inquiry, named: Named, topic: Sequence[Word]) -> None:
        self.inquiry, self.named, self.topic = inquiry, named, topic
        self.roles = list(roles_asked_about(inquiry, topic))

    @cached_property
    def layout(self) -> Lookup:
        return Lookup(self.inquiry, self.topic)

    @cached_property
    def deed(self) -> Deed:
        return Deed(self.inquiry)

    def passes(self, sentence: Candidate, filters: Filters) -> bool:
        """Whether no filter rules the sentence out. The first that does is noted in the trace."""
        reason = next((reason for reason, drops in filters.items() if drops(self, sentence)), "")
        if reason:
            self.inquiry.trace.add(f"Dropped as {reason}", sentence.fact.quote)
        return not reason

    def passing(self, sentences: Iterable[Candidate], filters: Filters) -> list[Candidate]:
        return [one for one in sentences if self.passes(one, filters)]


# These also apply where a request points at a sentence, as "forget Ana's address" does.
OFF_SUBJECT: Filters = {
    "not about what was named": lambda on, one: not is_about(on.inquiry, one, on.named),
    "of another time": lambda on, one: not is_in_time(on.inquiry, one),
    "about somebody in another role": lambda on, one: is_of_another_role(on.inquiry, one, on.roles),
    "about a relative of the person named": lambda on, one: is_of_their_relative(on.inquiry, one),
}
NO_ANSWER: Filters = {
    "only a header, greeting or sign-off": lambda on, one: is_only_framing(one, on.inquiry.question),
    "in another section, row or column": lambda on, one: on.layout.rules_out(one),
    "somebody else's deed": lambda on, one: on.deed.is_anothers(one),
}
ANOTHERS: Filters = {"somebody else's detail": lambda on, one: is_somebody_elses(on.inquiry, one)}
# This one calls the embedder, so it waits until the ranking has narrowed the field.
ANOTHER_KEY: Filters = {"the value of another key": lambda on, one: on.layout.has_another_key(one)}
