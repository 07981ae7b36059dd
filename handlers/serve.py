"""Running on one machine: a listener for each channel, the site, a worker on each queue, and a timer.

The timer goes by the wall clock, so the schedules catch up when a laptop wakes.
"""

import logging
import signal
import threading
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import datetime, time, timedelta
from functools import partial

from core.chat.scheduled.schedule import schedule
from core.errors import BadInput, report
from core.memory.heartbeats import pulse
from core.ports.queue import Queue
from core.signals import Work
from handlers.slack.socket_mode import listen
from handlers.telegram.polling import poll
from handlers.voice.server import answer_calls
from handlers.web.server import serve_site
from infra.settings import revealed
from infra.wiring import Farley

log = logging.getLogger(__name__)

Loop = Callable[[threading.Event], None]

PAUSE = 10  # seconds
EVERY: dict[Work, timedelta] = {"tick": timedelta(minutes=1), "enrich": timedelta(hours=1)}
NIGHT = time(4, 30)


def serve_until_interrupted(farley: Farley, ready: Callable[[], object]) -> None:
    log.setLevel(logging.INFO)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    serve(farley, stop, ready)


def serve(farley: Farley, stop: threading.Event, ready: Callable[[], object] = bool) -> None:
    """Until `stop` is set, or a listener fails and stops the rest. Calls `ready` once all are listening."""
    ports = {"site": threading.Event()}  # each is set once it is open
    listeners = _listeners(farley, ports)
    for name in (name for name in listeners if not farley.directory.allowed[name]):
        log.warning(
            "The allow-list for %s is empty. Set FARLEY_%s_USERS, or run `farley link` and send the code.",
            name,
            name.upper(),
        )
    farley.brain()  # a bad setting fails here, and not in a worker
    workers = [partial(_work, farley, queue) for queue in (farley.signals, farley.jobs)]
    loops: list[Loop] = [
        *listeners.values(),
        *workers,
        partial(keep_time, farley),
        partial(serve_site, farley, opened=ports["site"].set),
    ]
    with ThreadPoolExecutor(len(loops)) as pool:
        running = [pool.submit(loop, stop) for loop in loops]
        try:
            if _all_open(ports.values(), running):
                log.info("Listening: %s. Ctrl-C stops.", ", ".join([*listeners, farley.settings.site_url]))
                ready()
            while not wait(running, 1, FIRST_COMPLETED).done:  # in short waits, which a signal can interrupt
                pass
        finally:
            stop.set()
    for loop in running:
        loop.result()


def _all_open(ports: Collection[threading.Event], running: Collection[Future[None]]) -> bool:
    """False if a loop ends first."""
    while not wait(running, 0.05, FIRST_COMPLETED).done:
        if all(port.is_set() for port in ports):
            return True
    return False


def _listeners(farley: Farley, ports: dict[str, threading.Event]) -> dict[str, Loop]:
    settings, listeners = farley.settings, dict[str, Loop]()
    if settings.stack:
        raise BadInput(f"The stack {settings.stack} serves itself. Unset FARLEY_STACK to serve from here.")
    if token := revealed(settings.telegram_token):
        listeners["telegram"] = partial(poll, token, settings.telegram_url, farley.accept)
    if settings.slack_token:
        if not settings.slack_app_token:
            raise BadInput("Socket Mode needs FARLEY_SLACK_APP_TOKEN too. Run `farley setup`.")
        listeners["slack"] = partial(
            listen, revealed(settings.slack_app_token), settings.slack_url, farley.accept
        )
    if settings.twilio_token:
        if not settings.public_url:
            raise BadInput(f"Set FARLEY_PUBLIC_URL to the address of a tunnel to port {settings.phone_port}.")
        ports["phone"] = threading.Event()
        listeners["phone"] = partial(answer_calls, farley, opened=ports["phone"].set)
    if not listeners:
        log.warning("No chat is set up, so only the site and the upkeep run. `farley setup` adds one.")
    return listeners


def _work(farley: Farley, queue: Queue, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            if (delivery := queue.receive(wait=1)) and farley.consumer.consume(queue, delivery) == "done":
                queue.done(delivery)
        except Exception as error:  # the queue itself failed; a lease runs out by itself
            report(error)
            stop.wait(5)


def keep_time(farley: Farley, stop: threading.Event) -> None:
    last: dict[Work, datetime] = {}
    while not stop.wait(PAUSE):
        try:
            queue_next(farley, last, datetime.now(farley.brain().zone))
        except Exception as error:
            report(error)


def queue_next(farley: Farley, last: dict[Work, datetime], now: datetime) -> Work | None:
    """One kind at a time and the tick first, so that after a sleep no loop takes another for stopped."""
    due = [work for work, gap in EVERY.items() if work not in last or abs(now - last[work]) >= gap]
    night = datetime.combine(now.date() - timedelta(days=now.time() < NIGHT), NIGHT, now.tzinfo)
    ran = last.get("night") or pulse(farley.brain().memory, "night").ran
    if ran is None or ran < night:
        due.append("night")
    for work in due[:1]:
        # The one worker for slow jobs may be busy for hours, and a tick is quick.
        schedule(farley.directory, farley.signals if work == "tick" else farley.jobs, work, now)
        last[work] = now
    return next(iter(due), None)
