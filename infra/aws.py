"""boto3's clients, and its failures as Farley's errors.

AWS's messages can quote a request, so only their codes are kept.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import boto3
import botocore.session
from botocore.config import Config
from botocore.exceptions import (
    BotoCoreError,
    ClientError,
    NoCredentialsError,
    NoRegionError,
    ParamValidationError,
    PartialCredentialsError,
    ProfileNotFound,
)
from botocore.loaders import Loader

from core.errors import BadInput, FarleyError, Unavailable
from infra.threads import AT_ONCE

_BUSY = ("Throttl", "ThroughputExceeded", "LimitExceeded", "SlowDown", "Timeout", "InProgress", "OverLimit")
_MISSING = ("ResourceNotFound", "NoSuchBucket", "NonExistentQueue", "QueueDoesNotExist")
_REFUSED = ("AccessDenied", "Token", "Signature", "UnrecognizedClient", "InvalidAccessKey")


def client(service: Any, *, hurried: bool = False, endpoint: str | None = None) -> Any:
    """A webhook is hurried: its caller waits a few seconds, where botocore would wait a minute."""
    config = Config(max_pool_connections=2 * AT_ONCE)
    if hurried:
        config = config.merge(Config(connect_timeout=1, read_timeout=2, retries={"total_max_attempts": 2}))
    logging.getLogger("botocore").setLevel(logging.WARNING)  # it can log whole requests
    session = botocore.session.get_session()
    session.register_component("data_loader", _loader())
    try:
        return boto3.Session(botocore_session=session).client(service, config=config, endpoint_url=endpoint)
    except NoRegionError:
        raise BadInput("No AWS region is set. Set AWS_DEFAULT_REGION, or run `aws configure`.") from None
    except ProfileNotFound:
        raise BadInput(
            "AWS_PROFILE names no profile. List them with `aws configure list-profiles`."
        ) from None


@cache
def _loader() -> Loader:
    """Shared, because reading the table of endpoints is most of the cost of a client."""
    return Loader()


def error_code(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")


@contextmanager
def calling(resource: str) -> Iterator[None]:
    """`resource` names what is being called, as in "the DynamoDB table farley"."""
    try:
        yield
    except ClientError as error:
        raise _explain(error, resource) from None
    except (NoCredentialsError, PartialCredentialsError):
        raise FarleyError(
            f"There are no AWS credentials to reach {resource} with. Set AWS_PROFILE, or run `aws configure`."
        ) from None
    except ParamValidationError:
        raise FarleyError(f"A request to {resource} is malformed. Check its name in the settings.") from None
    except BotoCoreError as error:
        raise Unavailable(
            f"Farley can't reach {resource} ({type(error).__name__}). Check the network and try again."
        ) from None


def _explain(error: ClientError, resource: str) -> FarleyError:
    code = error_code(error)
    status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    if status >= 500 or status == 429 or any(mark in code for mark in _BUSY):
        return Unavailable(f"AWS is too busy to serve {resource} ({code}). Try again in a moment.")
    if any(mark in code for mark in _MISSING):
        return FarleyError(f"AWS can't find {resource}. Check its name and the region.")
    if status == 403 or any(mark in code for mark in _REFUSED):
        return FarleyError(
            f"AWS refused {error.operation_name} on {resource} ({code}). Check the credentials' policy."
        )
    return FarleyError(f"AWS rejected {error.operation_name} on {resource} ({code}).")
