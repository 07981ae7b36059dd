import shutil

import pytest

from tests.support.bot import Bot
from tests.support.stories import FOLDER, background, faults_in, stories_in


def cases():
    for path in sorted(FOLDER.glob("*.toml")):
        for story in stories_in(path):
            yield pytest.param(story, id=f"{path.stem}: {story['name']}")


@pytest.fixture(scope="session")
def lived_in_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("background")
    bot = Bot(home=home, timezone="UTC", owner_name="Sam Carter")
    for at, text in background():
        bot.say(text, at)
    return home


@pytest.mark.parametrize("story", list(cases()))
def test_story(story, lived_in_home, tmp_path, request):
    if story.get("needs_checker"):
        request.getfixturevalue("checker")
    bot = Bot(home=shutil.copytree(lived_in_home, tmp_path / "copy"), timezone=story.get("timezone", "UTC"))

    assert list(faults_in(story, bot)) == []
