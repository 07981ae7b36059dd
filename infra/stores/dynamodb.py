"""The Store in one DynamoDB table, with the string keys `pk` and `sk`."""

import json
import random
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from botocore.exceptions import ClientError

from core.errors import Conflict, Unavailable
from core.ports.storage import ABSENT, MAX_KEY_BYTES, Item, T, Write, encode_commit
from infra.aws import calling
from infra.threads import side_by_side

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient

KEYS_PER_REQUEST = 100
FRUITLESS_READS = 5
_LOST_RACE = {"ConditionalCheckFailed", "TransactionConflict"}
_THROTTLED = {"ThrottlingError", "ProvisionedThroughputExceeded", "RequestLimitExceeded"}


class DynamoStore:
    def __init__(self, client: "DynamoDBClient", table: str) -> None:
        self._client, self._table = client, table
        self._label = f"the DynamoDB table {table}"

    def get(self, partition: str, keys: Sequence[str]) -> dict[str, Item]:
        # DynamoDB rejects repeats, and keys that no item could have.
        wanted = [
            _key(partition, key) for key in dict.fromkeys(keys) if 0 < len(key.encode()) <= MAX_KEY_BYTES
        ]
        batches = (wanted[at : at + KEYS_PER_REQUEST] for at in range(0, len(wanted), KEYS_PER_REQUEST))
        found = side_by_side([partial(self._get_batch, batch) for batch in batches])
        return {item.key: item for items in found for item in items}

    def scan(
        self, partition: str, prefix: str, *, after: str = "", limit: int | None = None, reverse: bool = False
    ) -> list[Item]:
        if len(prefix.encode()) > MAX_KEY_BYTES:
            return []
        request: dict[str, Any] = {
            "TableName": self._table,
            "KeyConditionExpression": "pk = :pk",
            "ExpressionAttributeValues": {":pk": {"S": partition}},
            "ScanIndexForward": not reverse,
            "ConsistentRead": True,
        }
        if prefix:
            request["KeyConditionExpression"] += " AND begins_with(sk, :prefix)"
            request["ExpressionAttributeValues"][":prefix"] = {"S": prefix}
        # DynamoDB rejects a starting key outside the prefix. Such a key is before every item or past all.
        if after and after.startswith(prefix):
            request["ExclusiveStartKey"] = _key(partition, after)
        elif after and (after < prefix) == reverse:
            return []
        items: list[Item] = []
        while limit is None or len(items) < limit:
            if limit is not None:
                request["Limit"] = limit - len(items)
            with calling(self._label):
                page = self._client.query(**request)
            items += map(_item, page["Items"])
            if "LastEvaluatedKey" not in page:
                break
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"]
        return items

    def commit(self, partition: str, writes: Sequence[Write]) -> None:
        actions = [self._action(partition, write, text) for write, text in encode_commit(partition, writes)]
        if not actions:
            return
        # Even one write is a transaction: boto3 gives it a token, so a resent one can't fail its own guard.
        with calling(self._label):
            try:
                self._client.transact_write_items(TransactItems=actions)
            except ClientError as error:
                reasons = {reason.get("Code") for reason in error.response.get("CancellationReasons", [])}
                if reasons & _LOST_RACE:
                    raise Conflict("Something else changed the same item first.") from None
                if reasons & _THROTTLED:
                    raise self._throttled() from None
                raise

    def together(self, calls: Sequence[Callable[[], T]]) -> list[T]:
        return side_by_side(calls)

    def scrub(self) -> None:
        """DynamoDB keeps no old values, except in backups, which expire by themselves."""

    def _get_batch(self, keys: Sequence[Any]) -> list[Item]:
        items: list[Item] = []
        fruitless = 0
        while True:
            with calling(self._label):
                answer = self._client.batch_get_item(
                    RequestItems={self._table: {"Keys": keys, "ConsistentRead": True}}
                )
            items += map(_item, answer["Responses"].get(self._table, []))
            if not (left := answer.get("UnprocessedKeys", {}).get(self._table)):
                return items
            fruitless = fruitless + 1 if len(left["Keys"]) == len(keys) else 0
            if fruitless == FRUITLESS_READS:
                raise self._throttled()
            keys = left["Keys"]
            time.sleep(random.uniform(0, 0.025 * 2**fruitless))

    def _action(self, partition: str, write: Write, text: str | None) -> Any:
        action: dict[str, Any] = {"TableName": self._table}
        if write.expect == ABSENT:
            action["ConditionExpression"] = "attribute_not_exists(sk)"
        elif write.expect is not None:
            action["ConditionExpression"] = "#version = :expected"
            action["ExpressionAttributeNames"] = {"#version": "version"}
            action["ExpressionAttributeValues"] = {":expected": {"N": str(write.expect)}}
        key = _key(partition, write.key)
        if text is None:
            return {"Delete": {**action, "Key": key}}
        # JSON text, because DynamoDB's own types turn floats into decimals and limit nesting.
        item = {**key, "value": {"S": text}, "version": {"N": str((write.expect or 0) + 1)}}
        return {"Put": {**action, "Item": item}}

    def _throttled(self) -> Unavailable:
        return Unavailable(f"AWS is throttling {self._label}. Try again in a moment.")


def _key(partition: str, key: str) -> dict[str, Any]:
    return {"pk": {"S": partition}, "sk": {"S": key}}


def _item(stored: Mapping[str, Any]) -> Item:
    return Item(stored["sk"]["S"], json.loads(stored["value"]["S"]), int(stored["version"]["N"]))
