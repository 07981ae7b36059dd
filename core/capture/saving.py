"""Saving words before they are read: a source, its page and its pending steps go in one commit."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from core.brain import Brain
from core.capture.links import article_id, canonical, links_in
from core.capture.private_notes import publish, withhold
from core.facts.pages import adopt_mentions, handles_for, slug_for, standing_id, titled_by
from core.folding import fold, slugify
from core.language.names.handles import handle
from core.language.requests.privacy_marks import privacy_marks
from core.language.text.labels import hashtags, tags_from
from core.memory.change import Change, retrying
from core.memory.records import Page, Receipt, Record, Source, Step, Task, derived_id, new_id
from core.signals import Message

COMMENT = 500  # characters; a message this short with one link is a comment on that link


@dataclass(frozen=True, slots=True)
class Saved:
    """The outcome of saving a message."""

    source: str
    articles: tuple[str, ...] = ()  # the sources that hold, or will hold, what its links say
    repeated: bool = False  # the same words were already saved on the same day


def steps_for(brain: Brain, *first: Step) -> tuple[Step, ...]:
    """Returns the steps that a new source needs with this brain's models, led by those in `first`."""
    steps: list[Step] = [*first, "words", "facts"]
    if brain.embedder:
        steps.append("meaning")
    if brain.model:
        steps.append("model")
    return tuple(steps)


def source_from(
    brain: Brain, message: Message, start: int = 0, private: bool = False, context: Sequence[str] = ()
) -> Source:
    """Builds a source from a message. It is private if its words say so, whoever wrote them."""
    forward = message.forward
    return Source(
        id=derived_id(brain.id, message.id),
        page="",
        kind="forward" if forward else "note",
        text=message.text,
        channel=message.origin.channel,
        author=forward.author if forward else message.speaker.name if message.shared else "",
        said=(forward.at if forward and forward.at else message.at).astimezone(brain.zone),
        learned=message.at,
        start=start,
        private=private or message.private or bool(privacy_marks(message.text)),
        context=() if forward else tuple(context),
    )


def save(
    brain: Brain,
    source: Source,
    hidden_links: tuple[str, ...] = (),
    repeats: bool = False,
    along: Sequence[Record] = (),
) -> Saved:
    """Saves a source with its page and pending steps, and queues a fetch for each unread link.

    Saving a message again does nothing, even after its words have been erased. Nor does saving the
    same words on the same day, unless it `repeats` them on purpose. The records `along` go in its commit.
    """
    urls = links_in(source.visible, hidden_links)
    pages = [retrying(lambda url=url: _link_page(brain, url, source)) for url in urls]  # type: ignore[misc]
    articles = tuple(article_id(page.id) for page in pages)
    comments_on = pages[0] if len(pages) == 1 and len(source.text) - len(urls[0]) <= COMMENT else None

    def attempt() -> Saved:
        if brain.memory.get(Receipt, source.id):
            return Saved(source.id, articles)
        change = brain.memory.change().add(Receipt(id=source.id), *along)
        page = comments_on.id if comments_on else source.page
        if not page:
            words = fold(" ".join(source.visible.split()))
            standing = partial(standing_id, brain, source.said.date(), source.author, words)
            brain.memory.read_ahead(standing, partial(_note_page, brain, "", source))
            page, same = standing()
            if (
                same
                and not repeats
                and (first := brain.memory.get(Source, same.titled_by))
                and not (first.hidden or first.replaced_by)
                and first.requests == source.requests
                and len(source.text) > 12
            ):
                if source.private:
                    withhold(brain, first)
                return Saved(first.id, articles, repeated=True)
            page = derived_id(source.id, "page") if same else page
            change.add(_note_page(brain, page, source))
        change.add(source.but(page=page), Task(id=source.id, steps=steps_for(brain))).commit()
        return Saved(source.id, articles)

    return retrying(attempt)


def queue_steps(brain: Brain, change: Change, source: str, steps: tuple[Step, ...], url: str = "") -> Change:
    """Adds steps to a source's pending task as part of `change`, which the caller commits."""
    if pending := brain.memory.get(Task, source):
        return change.replace(
            pending,
            pending.but(
                steps=tuple(dict.fromkeys([*pending.steps, *steps])), url=url or pending.url, failures=0
            ),
        )
    return change.add(Task(id=source, steps=steps, url=url))


def _note_page(brain: Brain, id: str, source: Source) -> Page:
    page = Page(
        id=id,
        slug="",
        title="",
        type="note",
        created=source.learned,
        tags=tags_from(hashtags(source.visible)),
    )
    return titled_by(brain, page, source)


def _link_page(brain: Brain, url: str, message: Source) -> Page:
    """Finds or makes the page for an address, and queues a fetch unless it has been read before."""
    key, change = canonical(url), brain.memory.change()
    id, page = standing_id(brain, "link", key)
    if page is None:
        page = Page(
            id=id,
            slug=slug_for(brain, "article", key),
            title=key[:200],
            type="article",
            created=message.learned,
            url=url,
            private=message.private,
        )
        change.add(page)
    article = brain.memory.get(Source, article_id(id))
    if article is None:
        change.add(_unread(id, message))
    if article is None or not article.text:
        queue_steps(brain, change, article_id(id), steps_for(brain, "fetch"), url)
    change.commit()
    if article and article.private and not message.private:
        publish(brain, article)
    return page


def _unread(page: str, message: Source) -> Source:
    return Source(
        id=article_id(page),
        page=page,
        kind="web",
        text="",
        channel=message.channel,
        said=message.learned,
        dated=False,
        learned=message.learned,
        private=message.private,
    )


def save_statement(brain: Brain, source: Source) -> None:
    """Saves an agent's statement on a page of its own.

    Its links aren't fetched, since an agent may have been told to plant one.
    """
    tags = tags_from(hashtags(source.text))
    blank = Page(id=derived_id(source.id, "page"), slug="", title="", type="note", created=source.learned)
    records = Receipt(id=source.id), source.but(page=blank.id), Task(id=source.id, steps=steps_for(brain))

    def attempt() -> None:
        if not brain.memory.get(Receipt, source.id):
            page = titled_by(brain, blank.but(tags=tags), source)
            # A "-2" would tell its author that a private note opens with the same words.
            label = f"{source.said.date()} {slugify(page.title, 40)} {source.id[:4]}"
            brain.memory.change().add(page.but(slug=slug_for(brain, "note", label)), *records).commit()

    retrying(attempt)


def page_to_file_under(
    brain: Brain, type: str, title: str, now: datetime, private: bool = False, slug: str = ""
) -> Page:
    """Returns the page with that type and full name, and makes it if there is none."""
    memory, key = brain.memory, handle(title)

    def attempt() -> Page:
        # The slug is chosen first, so a rival's page is either seen below or makes this commit fail.
        free = memory.free_slug(slug) if slug else slug_for(brain, type, title)
        for page in memory.named([key]).get(key, []):
            if page.type == type and page.handles[0] == key:
                return page
        page = Page(
            id=new_id(),
            slug=free,
            title=title,
            type=type,
            created=now,
            handles=handles_for(title, type),
            private=private,
        )
        memory.change().add(page).commit()
        adopt_mentions(brain, page)
        return page

    return retrying(attempt)


def filed_under(source: Source, page: Page, name: str) -> Source:
    """Returns the source, marked as being about that page.

    `name` is what its author called the page, and so is no secret from them.
    """
    return source.but(
        filed=page.id, context=(page.id,), meant={key: page.id} if (key := handle(name)) else {}
    )
