"""Whether a sentence gives outright the figure that a question asks for."""

import re

from core.language.dates import dates_in
from core.language.lexicon import language_of
from core.language.questions import Question
from core.language.reckoning import Kind
from core.language.terms import terms

_CLOCK = re.compile("[0-9]+(?::[0-9]{2}|h|hr|min|am|pm|m[0-9]|s$)")  # 2h40, 9am, 1:52
_AMOUNTS = ("number", "ordinal", "roughly_counts")
_UNITS = ("unit", "clock_unit", "other_time_unit")


def states_the_figure(question: Question, kind: Kind, text: str) -> bool:
    """The "first" of "my first 6b" counts no visits, and "three days ago" was so only when it was said."""
    if kind in ("things", "first", "last", "order", "between"):
        return kind == "things"  # whatever answers "how many?" has a number
    language = language_of(text)
    tokens = language.tokens(text)
    dated = {i for mention in dates_in(tokens, language, question.today) for i in mention.tokens}
    undated = [i for i in range(len(tokens)) if i not in dated]
    numbers = [i for i in undated if tokens[i].norm[0].isdigit() or language.at(tokens, i, *_AMOUNTS)]
    counted = [tokens[i] for i in undated if i - 1 in numbers or i - 2 in numbers]
    if kind in ("times", "frequency"):
        asked = set(terms(" ".join(word.text for word in question.topic())))
        several = (one for one in counted if one.norm.endswith("s") and asked.intersection(terms(one.text)))
        return bool(any(several) or language.find(counted, "occasions") or language.find(tokens, "how_often"))
    has_a_length = language.find(counted, *_UNITS) or any(_CLOCK.match(tokens[i].norm) for i in numbers)
    return bool(has_a_length or language.find(tokens, "since"))
