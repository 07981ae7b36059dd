"""Seeded trouble at the ports: outages, throttling, answers that are lost, and a worker that is killed."""

from collections import Counter

from core.errors import Conflict, Unavailable


class Killed(BaseException):
    """No handler may catch it, as none can catch SIGKILL."""


class Weather:
    def __init__(self, chance):
        self.chance, self.down, self.struck = chance, Counter(), Counter()
        self.is_on = False

    def around(self, adapter, name):
        return _Exposed(adapter, name, self)

    def turn(self):
        """Called between messages. Now and then a service goes down for a stretch of them."""
        self.down -= Counter(self.down.keys())
        if self.chance.random() < 0.08:
            self.down[self.chance.choice(["cohere", "model", "index", "chat"])] = self.chance.randint(2, 12)

    def before(self, name, method):
        if self.down[name]:
            self._strike(f"{name} down", 1, Unavailable(f"{name} is down."))
        self._strike("killed", 0.001, Killed())
        if name == "store":
            self._strike("throttled", 0.001, Unavailable("The table is throttled."))
        if method == "commit":
            self._strike("transaction failed", 0.01, Conflict("The transaction was cancelled."))

    def after(self, method):
        if method in ("commit", "put_words", "put_meanings", "send", "extract"):
            self._strike("killed", 0.003, Killed())
            self._strike("answer lost", 0.003, Unavailable("The connection broke."))

    def _strike(self, what, odds, error):
        if self.is_on and self.chance.random() < odds:
            self.struck[what] += 1
            raise error


class _Exposed:
    def __init__(self, adapter, name, weather):
        self._adapter, self._name, self._weather = adapter, name, weather

    def __getattr__(self, method):
        if not callable(found := getattr(self._adapter, method)):
            return found

        def call(*arguments, **options):
            self._weather.before(self._name, method)
            result = found(*arguments, **options)
            self._weather.after(method)
            return result

        return call
