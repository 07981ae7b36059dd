"""Whether a sentence gives outright the figure that a question asks for."""

import re

from core.language.dates import dates_in
from core.language.lexicon import language_of
from core.language.questions import Question
from core.language.reckoning import Kind
from core.language.terms import terms

_CLOCK = re.compile("[0-9]+(?::[0-9]{2}|h|hr|min|am|pm|m[0-9]|s$)")  # 2h40, 9am, 1:52
_REACH = (1, 2)  # words from a number to what it counts


def states_the_figure(question: Question, kind: Kind, text: str) -> bool:
    """The "first" of "my first 6b" counts no visits, and "three days ago" was so only when it was said."""
    if kind in ("things", "first", "last", "order", "between"):
        return kind == "things"  # whatever answers "how many?" has a number
    language = language_of(text)
    tokens = language.tokens(text)
    dated = {i for mention in dates_in(tokens, language, question.today) for i in mention.tokens}
    numbers = [
        i
        for i, token in enumerate(tokens)
        if i not in dated
        and (token.norm[0].isdigit() or language.at(tokens, i, "number", "ordinal", "roughly_counts"))
    ]
    counted = [
        i + step for i in numbers for step in _REACH if i + step < len(tokens) and i + step not in dated
    ]
    if kind in ("times", "frequency"):
        asked = set(terms(" ".join(word.text for word in question.topic())))
        several = (
            i for i in counted if tokens[i].norm.endswith("s") and asked.intersection(terms(tokens[i].text))
        )
        has_a_count = any(several) or any(language.at(tokens, i, "occasions") for i in counted)
        return has_a_count or bool(language.find(tokens, "how_often"))
    has_a_length = any(language.at(tokens, i, "unit", "clock_unit", "other_time_unit") for i in counted)
    return (
        has_a_length
        or any(_CLOCK.match(tokens[i].norm) for i in numbers)
        or bool(language.find(tokens, "since"))
    )
