"""Topic tags: those that a note's words suggest, and one tag standing for another."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from pydantic import RootModel

from core.brain import Brain
from core.language.grammar.parser import Sentence
from core.language.text.labels import tags_from
from core.language.words.dictionary import lemmas
from core.language.words.terms import terms
from core.language.words.units import Word
from core.memory.records import Page, Source

ALIASES = "tag-aliases"
TOPICS = 3


_Aliases = RootModel[dict[str, str]]


def tag_aliases(brain: Brain) -> dict[str, str]:
    """Each tag that stands for another, with that other."""
    return brain.memory.state(_Aliases, ALIASES).root


def canonical_tags(brain: Brain, tags: Iterable[str]) -> tuple[str, ...]:
    """Normalises the tags, and replaces each alias with the tag that it stands for."""
    aliases = tag_aliases(brain) if (tags := list(tags)) else {}
    return tags_from(aliases.get(tag, tag) for tag in tags)


def alias_tag(brain: Brain, alias: str, tag: str) -> None:
    """Makes `alias` stand for `tag`, and retags the pages that have it."""
    memory, aliases = brain.memory, tag_aliases(brain)
    if (tag := aliases.get(tag, tag)) == alias:
        return
    redirected = {old: tag if new == alias else new for old, new in aliases.items()}
    memory.set_state(ALIASES, _Aliases(redirected | {alias: tag}))
    for page in memory.tagged(alias):
        set_topics(brain, page, page.topics)


def topics_in(page: Page, source: Source, sentences: Sequence[Sentence]) -> tuple[str, ...] | None:
    """The tags that a source's sentences suggest. None where its page takes no tags from them."""
    is_comment = bool(page.url) and source.kind in ("note", "forward")
    if page.type in ("person", "company") or is_comment:
        return None
    whole = [one for one in sentences if not any(cut.span.overlaps(one.span) for cut in source.hidden)]
    return tags_from(_topics(whole))


def set_topics(brain: Brain, page: Page, topics: Iterable[str]) -> None:
    tags = {"tags": canonical_tags(brain, page.tags), "topics": canonical_tags(brain, topics)}
    if page.but(**tags) != page:
        brain.memory.update(Page, page.id, lambda old: old.but(**tags))


def _topics(sentences: Iterable[Sentence]) -> list[str]:
    """Picks a text's main topics from its repeated nouns, compound nouns and names that got no page."""
    counts: Counter[str] = Counter()
    for sentence in sentences:
        for is_noun, run in groupby(sentence.words, _is_topical_noun):
            nouns = [lemmas(word.norm)["NOUN"] for word in run][-2:] if is_noun else []
            counts[" ".join(nouns)] += len(nouns)
        for name in (name for name in sentence.names if not (name.kind or name.weak or name.guess)):
            counts[name.text] += 2
    return [topic for topic, count in counts.most_common(TOPICS) if count > 1]


def _is_topical_noun(word: Word) -> bool:
    parts = lemmas(word.norm)
    is_noun = word.tag == "noun" and "NOUN" in parts and "ADJ" not in parts
    return is_noun and bool(terms(word.text)) and not word.has("contact_noun", "time_word", "unit", "number")
