"""A folder that is synced with a bot's brain, and edited as a person would in Obsidian."""

from core.upkeep.vault import folder_sync
from handlers.cli.files import Vault


class Folder:
    def __init__(self, bot, root):
        self.bot, self.root = bot, root
        root.mkdir(exist_ok=True)

    def sync(self, force=False):
        done = folder_sync.sync(self.bot.brain, self.bot.farley.reader, Vault(self.root), self.bot.now, force)
        assert all("page was forgotten" in one.reason for one in done.skipped), done.skipped
        return done

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def read(self):
        return {
            path.relative_to(self.root).as_posix(): path.read_text()
            for path in sorted(self.root.rglob("*.md"))
        }

    def rename(self, old, new):
        """With the links to it updated in every file."""
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)
        short = new[:-3].rpartition("/")[2]
        self.write(
            {name: text.replace(f"[[{old[:-3]}|", f"[[{short}|") for name, text in self.read().items()}
        )
