"""Putting Farley into coding agents' own settings files, and taking it out, with all else left as it is."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from difflib import unified_diff
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit

from core.errors import BadInput
from handlers.cli.files import writing_whole
from handlers.cli.hooks import PATIENCE
from infra.settings import Settings

NAME = "farley"
AWS_VARIABLES = (
    *("AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"),
    *("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
)
HOOKS = {"SessionStart": "start", "UserPromptSubmit": "prompt"}

Tree = MutableMapping[str, Any]

_OUR_HOOK = re.compile(r"\bFARLEY_HOME=.* hook (?:start|prompt)\b", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Launch:
    """How an agent starts Farley, from any folder and with any PATH."""

    command: list[str]
    env: dict[str, str]

    @classmethod
    def of(cls, settings: Settings) -> "Launch":
        script = shutil.which(NAME, path=Path(sys.executable).parent)
        env = {"FARLEY_HOME": str(settings.home.absolute()), "FARLEY_STACK": settings.stack}
        command = [script] if script else [sys.executable, "-P", "-m", "handlers.cli"]
        return cls(command, {name: value for name, value in env.items() if value})

    @property
    def server(self) -> dict[str, object]:
        return {"command": self.command[0], "args": [*self.command[1:], "mcp"], "env": self.env}

    def hook(self, event: str) -> dict[str, object]:
        # A status of 2 would block the prompt, and any other is shown as an error.
        words = [
            *(f"{name}={shlex.quote(value)}" for name, value in self.env.items()),
            shlex.join(self.command),
        ]
        command = f"{' '.join(words)} hook {event} 2>/dev/null || true"
        return {"type": "command", "command": command, "timeout": PATIENCE[event] + 3}


@dataclass(frozen=True, slots=True)
class Edit:
    path: Path
    change: Callable[[Tree], None]

    def preview(self) -> str:
        """Only the lines that change, since their neighbours may hold other servers' keys."""
        old, new = self._texts()
        lines = list(unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm=""))[2:]
        return "\n".join(line for line in lines if not line.startswith("@@"))

    def apply(self) -> None:
        """It reads the file anew: an agent that is running may have written it meanwhile."""
        text = self._texts()[1]
        with writing_whole(self.path.resolve()) as file:
            file.write(text.encode("utf-8", "backslashreplace"))

    def _texts(self) -> tuple[str, str]:
        try:
            text = self.path.read_bytes().decode("utf-8-sig") if self.path.exists() else ""
            if self.path.suffix == ".toml":
                self.change(document := tomlkit.parse(text))
                new = tomlkit.dumps(document)
                return text, new if len(new) >= len(text) else re.sub(r"(\r?\n)\s+\Z", r"\1", new)
            tree, indent = json.loads(text.strip() or "{}"), re.search(r"\n([ \t]+)\S", text)
            dump = partial(json.dumps, tree, indent=indent[1] if indent else 2, ensure_ascii=False)
            old = dump()
            self.change(tree)
            return old + "\n", dump() + "\n"
        except (OSError, ValueError, TypeError, AttributeError):
            raise BadInput(
                f"{self.path} can't be read as plain {self.path.suffix[1:].upper()} of the usual shape. "
                "Repair it or take out its comments, or add Farley to it by hand."
            ) from None


def folder_of(agent: str) -> Path:
    if agent == "gemini":  # its variable stands for the home folder
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    moved = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}.get(agent, "")
    return Path(os.environ.get(moved) or Path.home() / f".{agent}")


def logs_of(agent: str) -> list[Path]:
    return [folder_of(agent) / one for one in {"claude": ["projects"], "codex": ["sessions"]}.get(agent, [])]


def edits_for(agent: str, launch: Launch | None, hooks: bool) -> list[Edit]:
    """With no launch, those that take Farley out."""
    folder, server = folder_of(agent), launch.server if launch else None
    if agent == "codex":
        if server and launch and "FARLEY_STACK" in launch.env:
            server |= {"env_vars": list(AWS_VARIABLES)}  # Codex hands on only those that it is told of
        return [Edit(folder / "config.toml", partial(_set_server, "mcp_servers", server))]
    if agent == "gemini":
        return [Edit(folder / "settings.json", partial(_set_server, "mcpServers", server))]
    state = (folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    return [
        Edit(state, partial(_set_server, "mcpServers", server and {"type": "stdio", **server})),
        Edit(folder / "settings.json", partial(_set_hooks, launch if hooks else None)),
    ]


def _set_server(table: str, server: dict[str, Any] | None, tree: Tree) -> None:
    """Whatever the person has added to Farley's entry stays."""
    if server is None:
        if tree.get(table, {}).pop(NAME, None) is not None and not tree[table]:
            del tree[table]
    elif (old := tree.get(table, {}).get(NAME)) is None:
        tree.setdefault(table, {})[NAME] = server
    else:
        env = {name: value for name, value in old.get("env", {}).items() if name != "FARLEY_STACK"}
        wanted = server | {"env": env | server["env"]}
        old.update({key: value for key, value in wanted.items() if old.get(key) != value})


def _set_hooks(launch: Launch | None, tree: Tree) -> None:
    for name, event in HOOKS.items():
        groups = tree.get("hooks", {}).get(name, [])
        wanted = [launch.hook(event)] if launch else []
        if [hook for group in groups for hook in group.get("hooks", []) if _is_ours(hook)] == wanted:
            continue
        kept = [rest for group in groups if (rest := _without_ours(group)) is not None]
        tree.setdefault("hooks", {})[name] = kept + [{"hooks": [hook]} for hook in wanted]
        if not tree["hooks"][name]:
            del tree["hooks"][name]
        if not tree["hooks"]:
            del tree["hooks"]


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    others = [hook for hook in group.get("hooks", []) if not _is_ours(hook)]
    if others == group.get("hooks", []):
        return group
    return group | {"hooks": others} if others else None


def _is_ours(hook: dict[str, Any]) -> bool:
    return bool(_OUR_HOOK.search(hook.get("command", "")))
