"""Importing a bookmark as a link's page, which is saved at once and fetched by later upkeep."""

from datetime import datetime

from core.brain import Brain
from core.capture.links import article_id, canonical
from core.capture.private_notes import withhold
from core.capture.provenance import provenance
from core.capture.saving import steps_for
from core.capture.tombstones import with_forgotten_hidden
from core.facts.pages import slug_for, standing_id
from core.language.text.labels import tags_from
from core.memory.change import retrying
from core.memory.records import Page, Receipt, Source, Task, derived_id
from core.ports.documents import Document


def keep_bookmark(
    brain: Brain, bookmark: Document, now: datetime, private: bool
) -> tuple[Page | None, list[str]]:
    """Saves a bookmark as its link's page, and queues the fetch if the page is new.

    Returns the page (None if it was forgotten) and the source that makes it searchable until then.
    """
    return retrying(lambda: _keep(brain, bookmark, now, private))


def _keep(brain: Brain, bookmark: Document, now: datetime, private: bool) -> tuple[Page | None, list[str]]:
    memory, address = brain.memory, canonical(bookmark.url)
    id, old = standing_id(brain, "link", address)
    receipt = Receipt(id=derived_id(brain.id, "bookmark", address, bookmark.text))
    if memory.get(Receipt, receipt.id):
        for source in memory.get_many(Source, [receipt.id, article_id(id)] if private else []).values():
            withhold(brain, source)
        return old, [receipt.id]
    title = " ".join(bookmark.title.split()) or address[:200]
    slug = old.slug if old else slug_for(brain, "article", title)
    page = old or Page(id=id, slug=slug, title=title, type="article", created=now, url=bookmark.url)
    page = page.but(tags=tags_from([*page.tags, *bookmark.tags]))
    unread = Source(
        id=article_id(id),
        page=id,
        kind="web",
        text="",
        channel="import",
        said=now,
        dated=False,
        learned=now,
        private=private,
    )
    comment = unread.but(
        id=receipt.id,
        text=bookmark.text or title,
        **provenance(brain, bookmark, now),
    )
    change = memory.change().add(
        receipt, with_forgotten_hidden(brain, comment), Task(id=comment.id, steps=steps_for(brain))
    )
    if old:
        change.replace(old, page)
    else:
        change.add(page, unread, Task(id=unread.id, steps=steps_for(brain, "fetch"), url=bookmark.url))
    change.commit()
    return page, [comment.id]
