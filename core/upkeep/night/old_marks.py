"""Making private the notes that format 1 stored as public, although their words mark them as private."""

import re
from itertools import islice

from core.brain import Brain
from core.capture.file_labels import NOTE_FORMS
from core.capture.withholding import withhold
from core.language.privacy import marks_document, privacy_marks
from core.memory.migrations import OLD_MARKS
from core.memory.records import Page, Source

STRETCH = 20_000  # sources in one night

_DENIED = re.compile(r"(?im)^(?:private|confidential|secret): (?:false|no|off|0)$")  # a field of front matter


def honour_old_marks(brain: Brain) -> int:
    """It goes once through a brain that was upgraded, and gives how many notes it made private tonight."""
    state, seen, changed = brain.memory.state(OLD_MARKS), [], 0
    if not state:
        return 0
    for source in islice(brain.memory.every(Source, state["after"]), STRETCH):
        seen.append(source.id)
        if not source.private and _is_marked(brain, source):
            withhold(brain, source)
            changed += 1
    brain.memory.set_state(OLD_MARKS, {"after": seen[-1]} if len(seen) == STRETCH else {})
    return changed


def _is_marked(brain: Brain, source: Source) -> bool:
    if source.kind == "file":
        page = brain.memory.get(Page, source.page) if source.form == "markdown" else None
        tags = " ".join(f"#{tag}" for tag in page.tags) if page else ""
        text = _DENIED.sub("", source.text)
        return source.form in NOTE_FORMS and (marks_document(text) or marks_document(tags))
    return source.kind != "web" and bool(privacy_marks(source.text))
