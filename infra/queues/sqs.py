"""An SQS FIFO queue. Its own settings give the visibility timeout and the dead-letter queue."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from botocore.exceptions import ClientError

from core.errors import FarleyError
from core.ports.queue import Delivery, check_body, opaque_id
from infra.aws import calling, error_code

if TYPE_CHECKING:
    from mypy_boto3_sqs import SQSClient

LONGEST_POLL_SECONDS = 20
LONGEST_DELAY_SECONDS = 11 * 3600  # SQS allows 12 hours, counted from when the message was received
_LEASE_IS_OVER = ("ReceiptHandleIsInvalid", "MessageNotInflight", "InvalidParameterValue")


class SqsQueue:
    def __init__(self, client: "SQSClient", url: str) -> None:
        self._client, self._url = client, url
        self._label = f"the SQS queue {url.rpartition('/')[2]}"

    def send(self, body: str, *, group: str, key: str) -> None:
        check_body(body)
        self._put(body, opaque_id(group), key)

    def receive(self, wait: float = 0) -> Delivery | None:
        deadline = time.monotonic() + wait
        while True:
            with calling(self._label):
                answer = self._client.receive_message(
                    QueueUrl=self._url,
                    MaxNumberOfMessages=1,
                    WaitTimeSeconds=min(math.ceil(wait), LONGEST_POLL_SECONDS),
                    MessageSystemAttributeNames=["ApproximateReceiveCount", "MessageGroupId"],
                )
            if messages := answer.get("Messages"):
                message, known = messages[0], messages[0]["Attributes"]
                attempt, group = int(known["ApproximateReceiveCount"]), known["MessageGroupId"]
                return Delivery(message["Body"], message["ReceiptHandle"], attempt, group)
            if (wait := deadline - time.monotonic()) <= 0:
                return None

    def done(self, delivery: Delivery) -> None:
        with self._while_leased():
            self._client.delete_message(QueueUrl=self._url, ReceiptHandle=delivery.handle)

    def retry(self, delivery: Delivery, delay: float) -> None:
        seconds = min(math.ceil(delay), LONGEST_DELAY_SECONDS)
        with self._while_leased():
            self._client.change_message_visibility(
                QueueUrl=self._url, ReceiptHandle=delivery.handle, VisibilityTimeout=seconds
            )

    def set_aside(self, delivery: Delivery) -> None:
        self._hand_over(delivery, self._dead)

    def depth(self) -> int:
        with calling(self._label):
            answer = self._client.get_queue_attributes(
                QueueUrl=self._url,
                AttributeNames=["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"],
            )
        return sum(map(int, answer["Attributes"].values()))

    def dead_count(self) -> int:
        return self._dead.depth()

    def replay(self) -> int:
        # No more than were waiting, or one that dies again at once would go round for ever.
        waiting, moved = self.dead_count(), 0
        while moved < waiting and (delivery := self._dead.receive(wait=2)):
            self._dead._hand_over(delivery, self)
            moved += 1
        return moved

    def _put(self, body: str, group: str, key: str) -> None:
        with calling(self._label):
            self._client.send_message(
                QueueUrl=self._url,
                MessageBody=body,
                MessageGroupId=group,
                MessageDeduplicationId=opaque_id(key),
            )

    def _hand_over(self, delivery: Delivery, to: "SqsQueue") -> None:
        to._put(delivery.body, delivery.group, key=delivery.handle)
        self.done(delivery)

    @cached_property
    def _dead(self) -> "SqsQueue":
        with calling(self._label):
            answer = self._client.get_queue_attributes(QueueUrl=self._url, AttributeNames=["RedrivePolicy"])
        if not (policy := answer.get("Attributes", {}).get("RedrivePolicy")):
            raise FarleyError(
                f"There is no dead-letter queue behind {self._label}. Give it a redrive policy."
            )
        name = json.loads(policy)["deadLetterTargetArn"].rpartition(":")[2]
        return SqsQueue(self._client, f"{self._url.rpartition('/')[0]}/{name}")

    @contextmanager
    def _while_leased(self) -> Iterator[None]:
        """A lease that has run out is no failure: the message is delivered again, as the port allows."""
        with calling(self._label):
            try:
                yield
            except ClientError as error:
                if not error_code(error).endswith(_LEASE_IS_OVER):
                    raise
