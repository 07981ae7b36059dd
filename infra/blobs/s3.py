"""Blobs in an S3 bucket."""

from typing import TYPE_CHECKING

from core.errors import NotFound
from core.ports.storage import blob_path
from infra.aws import calling

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client


class S3Blobs:
    """The role needs s3:ListBucket too: without it, S3 reports a missing object as a refusal."""

    def __init__(self, client: "S3Client", bucket: str) -> None:
        self._client, self._bucket = client, bucket
        self._label = f"the S3 bucket {bucket}"

    def put(self, partition: str, name: str, data: bytes) -> None:
        with calling(self._label):
            self._client.put_object(Bucket=self._bucket, Key=blob_path(partition, name), Body=data)

    def get(self, partition: str, name: str) -> bytes:
        with calling(self._label):
            try:
                return self._client.get_object(Bucket=self._bucket, Key=blob_path(partition, name))[
                    "Body"
                ].read()
            except self._client.exceptions.NoSuchKey:
                raise NotFound(
                    f"A stored file is missing from {self._label}. Restore it from a backup."
                ) from None

    def delete(self, partition: str, name: str) -> None:
        with calling(self._label):
            self._client.delete_object(Bucket=self._bucket, Key=blob_path(partition, name))
