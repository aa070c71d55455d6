"""`s3`: the documents below a prefix of a bucket. An object is fetched only when its ETag has changed."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from anydocs.catalog.strategies import BucketSource
from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.addresses import AddressGuard
from anydocs.ingest.formats import SUFFIXES
from anydocs.ingest.outcomes import Outcome
from anydocs.ingest.page_files import is_admitted
from anydocs.ingest.strategies import Job
from anydocs.ingest.tree import DeletedError, Tree, is_hidden
from anydocs.ingest.tree_pages import Folder, read_tree

if TYPE_CHECKING:
    from types_boto3_s3 import S3Client

try:
    import boto3
    from botocore.exceptions import BotoCoreError, ClientError
except ImportError as error:
    raise IngestError("it needs boto3: install anydocs with its extra, as `anydocs[s3]`") from error


def read(job: Job[BucketSource]) -> Iterator[Outcome]:
    bucket, _, prefix = job.source.entry[0].removeprefix("s3://").partition("/")
    try:
        yield from _read_prefix(job, _client(job), bucket, prefix.strip("/") + "/" if prefix.strip("/") else "")
    except (BotoCoreError, ClientError, ValueError) as error:
        raise IngestError(f"{job.source.entry[0]} cannot be listed: {error}") from error


def _client(job: Job[BucketSource]) -> "S3Client":
    """Credentials, region and AWS_ENDPOINT_URL are boto3's own affair."""
    environ = job.settings.environ
    endpoint = job.source.endpoint_url or environ.get("AWS_ENDPOINT_URL_S3") or environ.get("AWS_ENDPOINT_URL")
    if job.settings.offline:
        host = urlsplit(endpoint or "https://s3.amazonaws.com").hostname or ""
        AddressGuard([host], offline=True).check(host)
    return boto3.Session().client("s3", endpoint_url=job.source.endpoint_url or None)


def _read_prefix(job: Job[BucketSource], client: "S3Client", bucket: str, prefix: str) -> Iterator[Outcome]:
    etags: dict[str, str] = {}
    pages = 0
    for listing in client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix):
        listed = {item["Key"].removeprefix(prefix): item["ETag"] for item in listing.get("Contents", ())}
        etags |= {name: etag for name, etag in listed.items() if not is_hidden(name)}
        pages += sum(name.lower().endswith(SUFFIXES) and is_admitted(job.source, name) for name in listed)
        limits.check_page_count(pages)
    tree = _BucketTree(client, bucket, prefix, etags)
    folder = Folder(tree, "", etags.keys(), own_url=lambda name: f"s3://{bucket}/{prefix}{name}", is_remote=True)
    yield from read_tree(job.source, folder, job.known)


class _BucketTree(Tree):
    def __init__(self, client: "S3Client", bucket: str, prefix: str, etags: Mapping[str, str]) -> None:
        super().__init__(etags)
        self._client = client
        self._bucket = bucket
        self._prefix = prefix
        self._etags = etags

    def stamp(self, name: str) -> str:
        return self._etags.get(name, "")

    def _read(self, name: str) -> bytes:
        try:
            found = self._client.get_object(Bucket=self._bucket, Key=self._prefix + name)
            with found["Body"]:
                if found["ContentLength"] > limits.PAGE_BYTES:
                    raise limits.too_large(limits.PAGE_BYTES)
                return found["Body"].read()
        except self._client.exceptions.NoSuchKey as error:
            raise DeletedError("it was deleted during the build") from error
        except (BotoCoreError, ClientError) as error:
            raise IngestError(str(error)) from error
