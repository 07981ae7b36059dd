"""Socket Mode, for a machine that Slack can't call."""

import threading
from collections.abc import Callable

from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError

from core.errors import BadInput, Unavailable
from core.signals import Message
from handlers.slack.bolt_app import slack_app


def listen(app_token: str, base_url: str, accept: Callable[[Message], None], stop: threading.Event) -> None:
    """Until `stop` is set. The SDK reconnects by itself, and acknowledges only what `accept` took."""
    app = slack_app(accept)
    client = WebClient(base_url=base_url, logger=app.logger)
    # One at a time, so that messages are queued in the order in which they came.
    socket = SocketModeHandler(app, app_token, logger=app.logger, web_client=client, concurrency=1)
    try:
        socket.connect()  # type: ignore[no-untyped-call]
        stop.wait()
    except SlackApiError:
        raise BadInput(
            "Slack doesn't accept FARLEY_SLACK_APP_TOKEN. Under the app's Basic Information, "
            "make an app-level token with the scope connections:write."
        ) from None
    except (SlackClientError, OSError) as error:
        raise Unavailable(f"Slack can't be reached ({type(error).__name__}). Check the network.") from None
    finally:
        socket.close()  # type: ignore[no-untyped-call]
