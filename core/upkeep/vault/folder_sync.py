"""One pass that brings a folder and the brain into step."""

from collections.abc import Callable
from datetime import datetime

from core.brain import Brain
from core.capture.imports.importer import any_read_in_part, finish
from core.ports.documents import Folder, Reader
from core.upkeep.vault import ledger
from core.upkeep.vault.intake import Intake
from core.upkeep.vault.ledger import Pass, Synced
from core.upkeep.vault.mirror import Mirror


def sync(
    brain: Brain,
    reader: Reader,
    folder: Folder,
    now: datetime,
    force: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Synced:
    """Takes in the folder's changes, and then writes the brain's pages out to it.

    `force` lets it go on even if many files have gone.
    """
    run = Pass(brain, folder, now)
    intake = Intake(run, reader)
    try:
        intake.take_in(force)
        ledger.save(folder, run.ledger)
        finish(brain, intake.sources, progress)
        run.report.read_in_part = [
            path for path, id in intake.long_ones.items() if any_read_in_part(brain, [id])
        ]
        Mirror(run).give_out()
    finally:
        ledger.save(folder, run.ledger)
    return run.report
