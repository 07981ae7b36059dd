"""Counting the Store's round trips with no threads, so that the count is the same each time."""

from contextvars import copy_context

from bench.counting import Distant


class Orderly(Distant):
    """Counts calls that are made together as side by side, though it makes them in turn."""

    def __init__(self, store):
        super().__init__(store, 0)

    def run(self, calls):
        return [copy_context().run(call) for call in calls]


def waits_for(bot, message):
    """The round trips in a row that a message takes, and the text of its reply."""
    store = bot.farley.store
    bot.farley.store = counter = Orderly(store)
    text = bot.say(message).text
    bot.farley.store = store
    return counter.waits, text
