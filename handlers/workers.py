"""The Lambda functions behind the two queues: `signals` for messages, and `jobs` for slow work."""

from typing import Any

from aws_lambda_powertools import Metrics
from aws_lambda_powertools.metrics import MetricUnit
from aws_lambda_powertools.utilities.batch import SqsFifoPartialProcessor, process_partial_response
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord

from core.errors import report
from core.ports.queue import Delivery, Queue
from handlers.runtime import Event, Failed, entry_point, wired
from infra.wiring import Farley

metrics = Metrics(namespace="Farley", service="farley")


@entry_point
def signals(event: Event, context: Any) -> Event:
    farley = wired()
    return _consume(farley, farley.signals, event)


@entry_point
def jobs(event: Event, context: Any) -> Event:
    farley = wired()
    return _consume(farley, farley.jobs, event)


def _consume(farley: Farley, queue: Queue, event: Event) -> Event:
    def handle(record: SQSRecord) -> None:
        attempt, group = int(record.attributes.approximate_receive_count), record.attributes.message_group_id
        try:
            outcome = farley.consumer.consume(
                queue, Delivery(record.body, record.receipt_handle, attempt, group or "")
            )
        except Exception as error:
            report(error)
            outcome = "retrying"
        metrics.add_metric(outcome.title().replace(" ", ""), MetricUnit.Count, 1)
        if outcome == "retrying":
            raise Failed("It stays on its queue.")

    # A failure holds back only its own conversation.
    processor = SqsFifoPartialProcessor(skip_group_on_error=True)
    processor.raise_on_entire_batch_failure = False
    try:
        return dict(process_partial_response(event, handle, processor))
    finally:
        metrics.flush_metrics()
