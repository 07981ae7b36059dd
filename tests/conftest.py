import os

import pytest

from tests.support.bot import Bot, spare_port
from tests.support.cohere import Cohere


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so there a test that would be skipped fails."""
    report = yield
    if report.skipped and os.environ.get("FARLEY_TEST_ALL"):
        report.outcome, report.longrepr = "failed", f"It can't be run. {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """A temporary home, none of the developer's settings, and no way to reach AWS by accident."""
    for name in os.environ:
        if name.startswith(("FARLEY_", "CO_", "COHERE_")) and not name.startswith("FARLEY_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("FARLEY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FARLEY_TIMEZONE", "UTC")
    monkeypatch.setenv("FARLEY_OWNER_NAME", "Sam Carter")
    monkeypatch.setenv("FARLEY_WEB_PORT", str(spare_port()))
    monkeypatch.setenv("FARLEY_LLM_SEARCH", "")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")


@pytest.fixture
def bot():
    """With the default local models."""
    return Bot()


@pytest.fixture
def checker(bot):
    """For what only the checker gets right. Without its model, this fails and says why."""
    bot.brain.checker.relevance("Is it here?", ["It is here."])


@pytest.fixture
def plain_bot():
    """With no model at all: keywords and rules."""
    return Bot(embedding_model="off", rerank_model="off")


@pytest.fixture
def cohere():
    with Cohere() as server:
        yield server
    assert server.rejections == []
