"""Importing a web address, which gives the same page as sending it in a chat."""

from datetime import datetime

from core.brain import Brain
from core.capture.importing import Imported, Skipped
from core.capture.links import links_in
from core.capture.saving import save
from core.capture.withholding import withhold
from core.memory.records import Source, derived_id
from core.upkeep.tasks import run_steps


def import_link(brain: Brain, url: str, now: datetime, private: bool = False) -> Imported | Skipped:
    if len(links_in(url)) != 1:
        return Skipped(path=url, reason="it is not one valid http or https address. Check the link.")
    id = derived_id(brain.id, "imported link", url)
    saved = save(
        brain,
        Source(
            id=id, page="", kind="note", text=url, channel="import", said=now, learned=now, private=private
        ),
    )
    if private and (source := brain.memory.get(Source, saved.source)):  # it may have been here already
        withhold(brain, source)
    [article] = saved.articles
    progress = run_steps(brain, [saved.source, article])[article]
    if progress.refusal or "fetch" in progress.pending:
        return Skipped(path=url, reason=f"the link is saved, but {progress.refusal or progress.error}")
    sources = brain.memory.get_many(Source, [article]).values()
    return Imported(
        path=url,
        private=private,
        sources=[saved.source],
        slugs=[page.slug for page in brain.memory.pages(one.page for one in sources).values()],
    )
