"""What somebody does for a living."""

from core.language.lexicon import language_of
from core.language.questions import Question
from core.memory.records import Fact
from core.recall.brief import who_they_are
from core.recall.citing import Answer, Citations
from core.recall.gaps import ambiguity
from core.recall.inquiry import Inquiry
from core.recall.quoting import ROOM


def answer_occupation(inquiry: Inquiry) -> Answer | None:
    """ "What does Ana do?", "what is her role?"."""
    question = inquiry.question
    is_asked = (asks_what_they_do(question) or question.says("occupation")) and not question.says("earlier")
    people = inquiry.people
    are_namesakes = people in inquiry.named.values()
    if not is_asked or question.topic("occupation") or not (len(people) == 1 or (people and are_namesakes)):
        return None
    citations = Citations(inquiry.brain.memory, inquiry.voice)
    facts = [fact for page in people for fact in who_they_are(inquiry, page) if not _is_only_a_tie(fact)]
    gaps = [ambiguity(inquiry.brain.memory, inquiry.voice, people)] if len(people) > 1 else []
    return citations.answer("ask", citations.quotes(facts, ROOM), about=people, gaps=gaps) if facts else None


def asks_what_they_do(question: Question) -> bool:
    words = [word.norm for word in question.words if word.tag != "mark"]
    return words[:1] == ["what"] and words[-1] == "do" and not (question.is_past or question.says("promises"))


def _is_only_a_tie(fact: Fact) -> bool:
    """Being somebody's neighbour or grandmother is no living."""
    language = language_of(fact.value)
    tokens = language.tokens(fact.value)
    return fact.predicate == "family" or (
        fact.predicate == "is" and bool(language.find(tokens, "tie", "kin"))
    )
