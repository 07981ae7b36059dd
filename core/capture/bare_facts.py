"""What every fact has, whichever rule or model found it."""

from core.memory.records import PROMISE, Fact, Source, Span, derived_id

SHORT = 4000  # characters; every sentence of a text this short is a fact, whether it names anybody or not


def sentence_fact(source: Source, span: Span) -> Fact:
    """The bare fact that a source says these words."""
    patch = source.patch
    return Fact(
        id="",
        source=source.id,
        span=span,
        quote=span.of(source.text),
        corrected_by=patch.words if patch and patch.span.overlaps(span) else "",
        said=source.said,
        learned=source.learned,
        origin="fetched" if source.kind == "web" else "said",
        visibility="private" if source.private else "world",
    )


def identified(fact: Fact) -> Fact:
    """The id follows from what the fact says, so the rules and a model that agree make one fact."""
    relation = (fact.predicate, fact.subject, fact.object, fact.phase, fact.target)
    wording = fact.value if fact.predicate == PROMISE or fact.target else ""
    filing = () if fact.predicate else (sorted(fact.about), fact.candidates)
    return fact.but(id=derived_id(fact.source, fact.span, relation, wording, filing))
