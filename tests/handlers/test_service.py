"""`farley setup service`, against stand-ins for systemctl and launchctl, and the timer that it runs."""

import plistlib
import shlex
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from handlers.serve import queue_next
from tests.support.bot import run


@pytest.fixture
def calls(tmp_path, monkeypatch):
    for name in ("systemctl", "launchctl"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/calls"\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setenv("FARLEY_HOME", str(tmp_path / '100% "my" notes'))
    return tmp_path / "calls"


def test_a_systemd_unit_runs_this_farley_on_this_folder(calls, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    assert run("setup", "service").exit_code == 0
    unit = tmp_path / ".config/systemd/user/farley.service"
    fields = dict(line.split("=", 1) for line in unit.read_text().splitlines() if "=" in line)
    assert shlex.split(fields["Environment"]) == [f'FARLEY_HOME={tmp_path}/100%% "my" notes']
    helped = subprocess.run([*shlex.split(fields["ExecStart"]), "--help"], capture_output=True, text=True)
    assert "Usage: farley serve" in helped.stdout
    assert calls.read_text().splitlines()[-1] == "--user enable --now farley.service"

    assert "removed" in run("setup", "service", "--remove").output
    assert not unit.exists()
    assert calls.read_text().splitlines()[-1] == "--user disable --now farley.service"


def test_on_macos_it_is_a_launch_agent(calls, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    run("setup", "service")
    [file] = (tmp_path / "Library/LaunchAgents").iterdir()
    assert plistlib.loads(file.read_bytes())["ProgramArguments"][-1] == "serve"
    assert calls.read_text().splitlines()[-1].startswith("bootstrap gui/")


def test_without_a_service_manager_nothing_is_written(calls, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    (tmp_path / "systemctl").unlink()
    assert "has no systemctl" in run("setup", "service").output
    assert not (tmp_path / ".config").exists()


def test_the_timer_catches_up_after_a_sleep_and_raises_no_alarm(world):
    world.tell("hello")

    def passes(start, last):
        works = []
        for n in range(5):
            works.append(queue_next(world.farley, last, start + timedelta(seconds=10 * n)))
            world.drain()
        return list(filter(None, works))

    friday, last = datetime(2026, 3, 6, 17, tzinfo=UTC), {}
    assert passes(friday, last) == ["tick", "enrich", "night"]
    assert passes(friday + timedelta(minutes=5), last) == ["tick"]
    assert passes(friday + timedelta(minutes=10), {}) == ["tick", "enrich"]  # after a restart
    assert passes(friday + timedelta(days=3), last) == ["tick", "enrich", "night"]
    assert len(world.telegram.sent) == 1
