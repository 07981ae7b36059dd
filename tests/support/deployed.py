"""The Lambda handlers on a stack made from template.yaml.

With FARLEY_TEST_BUNDLES naming the folder that `sam build` made, each call is a new Python 3.13
process that can import nothing but its function's bundle.
"""

import json
import os
import re
import shutil
import subprocess
import uuid
from functools import cache
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import parse_qsl, unquote, urlsplit

from handlers import runtime
from infra.indexes import qdrant
from tests.support.gateway import on_a_socket, sample
from tests.support.loopback import Loopback, Response, as_json
from tests.support.template import DOMAIN, RESOURCES, Stack, permissions_needed
from tests.support.world import PEOPLE, SECRETS, World

BUNDLES = os.environ.get("FARLEY_TEST_BUNDLES")
CONSUMERS = {"Signals": "Consumer", "Jobs": "Jobs"}

_BOOTSTRAP = """
import importlib, json, logging, sys, types
sys.path.insert(0, ".")
logging.basicConfig()
module, _, name = sys.argv[1].rpartition(".")
handler = getattr(importlib.import_module(module), name)
print(json.dumps(handler(json.load(sys.stdin), types.SimpleNamespace(aws_request_id="test"))))
"""


def bundled_python():
    """It sees no installed package, and writes no bytecode, as on Lambda's read-only disk."""
    return [shutil.which(os.environ.get("LAMBDA_PYTHON", "python3.13")), "-I", "-S", "-B"]


def handler_of(function):
    return RESOURCES[f"{function}Function"]["Properties"]["Handler"]


class Doors(Loopback):
    """What moto lacks: the HTTP API, the WebSockets' management API, and calling a function."""

    def __init__(self, deployed):
        super().__init__()
        self.deployed = deployed

    def respond(self, request):
        deployed = self.deployed
        match unquote(request.path).split("/")[1:]:
            case ["call", "@connections", connection] if connection in deployed.sockets:
                deployed.sockets[connection](request.body.decode())
                return Response()
            case ["call", "@connections", _]:
                return as_json({}, 410, {"x-amzn-ErrorType": "GoneException"})
            case [_, "functions", "decoder", "invocations"]:
                return as_json(deployed.post("Decoder", request.json))
            case [channel]:
                headers = {name.lower(): value for name, value in request.headers.items()}
                event = sample(channel) | {"headers": headers, "body": request.body.decode()}
                status = deployed.post(channel.title(), event)["statusCode"]
                deployed.drain()
                return Response(status=status)


class Deployed(World):
    def __init__(self, aws, folder, secrets=SECRETS, is_reachable=False):
        """If it is reachable, its public address is on loopback."""
        super().__init__()
        self._is_reachable, self.sockets = is_reachable, {}
        self.aws, self._folder, self._secrets = aws, folder, secrets

    def __enter__(self):
        super().__enter__()
        settings = PEOPLE | {"owner_name": "Sam Carter", "qdrant_url": str(self._folder / "qdrant")}
        parameters = {name.title().replace("_", ""): value for name, value in settings.items()}
        self.doors = self.enter_context(Doors(self))
        self.addresses["relay_url"] = self.doors.url.replace("http", "ws") + "/call"
        public_url = self.doors.url if self._is_reachable else f"https://{DOMAIN}"
        self.stack = Stack(self.aws, f"farley-{uuid.uuid4().hex[:8]}", parameters, public_url)
        for name, value in self._secrets.items():
            self.store_secret(name, value)
        # Qdrant's local mode takes one client at a time, so the functions in this process share one.
        self.enter_context(patch.object(qdrant, "connect", cache(qdrant.connect)))
        self._first_request = len(self.aws.requests)
        return self

    def store_secret(self, name, value):
        path = f"/farley/{self.stack.name}/{name}"
        self.aws.client("ssm").put_parameter(Name=path, Value=value, Type="SecureString", Overwrite=True)

    def environment(self, function):
        """The access key names the function, which tells moto's requests apart."""
        addresses = {f"FARLEY_{name.upper()}": value for name, value in self.addresses.items()}
        own = {"AWS_ACCESS_KEY_ID": function, "AWS_ENDPOINT_URL_LAMBDA": self.doors.url}
        return self.aws.env | self.stack.environment(function) | addresses | own

    def open_socket(self, connection, url, headers):
        query = dict(parse_qsl(urlsplit(url).query))
        event = on_a_socket(connection, "CONNECT", headers=headers, queryStringParameters=query)
        return self.post("Voice", event)["statusCode"] == 200

    def send_frame(self, connection, frame):
        assert self.post("Voice", on_a_socket(connection, "MESSAGE", body=frame))["statusCode"] == 200

    def from_a_laptop(self):
        """A context in which commands work on this stack."""
        addresses = {f"FARLEY_{name.upper()}": value for name, value in self.addresses.items()}
        return patch.dict(os.environ, self.aws.env | addresses | {"FARLEY_STACK": self.stack.name})

    def post(self, function, event):
        """One cold invocation."""
        if BUNDLES:
            command = [*bundled_python(), "-c", _BOOTSTRAP, handler_of(function)]
            place = {"cwd": Path(BUNDLES, f"{function}Function"), "env": self.environment(function)}
            run = subprocess.run(
                command, input=json.dumps(event), stdout=subprocess.PIPE, text=True, check=True, **place
            )
            return json.loads(run.stdout.splitlines()[-1])
        module, _, name = handler_of(function).rpartition(".")
        runtime._wired.cache_clear()
        with patch.dict(os.environ, self.environment(function)):
            return getattr(import_module(module), name)(event, SimpleNamespace(aws_request_id="test"))

    def drain(self):
        """As Lambda's poller does. It gives the failures, which stay on their queues."""
        sqs, failures = self.aws.client("sqs"), []
        for queue, function in CONSUMERS.items():
            url = self.stack.refs[queue]
            while found := sqs.receive_message(QueueUrl=url, MessageSystemAttributeNames=["All"]).get(
                "Messages"
            ):
                fields = {
                    "messageId": "MessageId",
                    "receiptHandle": "ReceiptHandle",
                    "body": "Body",
                    "attributes": "Attributes",
                }
                record = sample(queue.lower())["Records"][0] | {
                    ours: found[0][theirs] for ours, theirs in fields.items()
                }
                if failed := self.post(function, {"Records": [record]})["batchItemFailures"]:
                    failures += failed
                else:
                    sqs.delete_message(QueueUrl=url, ReceiptHandle=record["receiptHandle"])
        return failures

    def waiting(self, queue):
        names = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
        counts = self.aws.client("sqs").get_queue_attributes(
            QueueUrl=self.stack.refs[queue], AttributeNames=names
        )
        return sum(map(int, counts["Attributes"].values()))

    def stored(self):
        return self.aws.client("dynamodb").scan(TableName=self.stack.refs["Table"])["Items"]

    def calls(self):
        """Each function's name with what it needed: an action, a resource and a partition."""
        signed = [one for one in self.doors.requests if "Authorization" in one.headers]
        for request in [*self.aws.requests[self._first_request :], *signed]:
            caller = re.search(r"Credential=(\w+)/", request.headers["Authorization"])[1]
            if f"{caller}Function" in RESOURCES:
                yield from ((caller, *needed) for needed in permissions_needed(request))

    def refused(self):
        return [call for call in set(self.calls()) if not self.stack.allows(*call)]
