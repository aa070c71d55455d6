"""`s3`: the documents below a prefix of a bucket. An object is fetched only when its ETag has changed."""

from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from anydocs.catalog.strategies import BucketSource
from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.addresses import AddressGuard
from anydocs.ingest.documents import PageFile, document_page, documents
from anydocs.ingest.http import in_parallel
from anydocs.ingest.outcomes import Failed, Gone, Listed, Outcome, Unchanged
from anydocs.ingest.strategies import Job
from anydocs.text.page import Validators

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
    for listing in client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix):
        listed = {item["Key"].removeprefix(prefix): item["ETag"] for item in listing.get("Contents", ())}
        etags |= {document.name: listed[document.name] for document in documents(job.source, listed)}
        limits.check_page_count(len(etags))

    def read_object(document: PageFile) -> Outcome:
        if job.known.get(document.path) == Validators(etags[document.name]):
            return Unchanged(document.path)
        try:
            found = client.get_object(Bucket=bucket, Key=prefix + document.name)
            with found["Body"]:
                if found["ContentLength"] > limits.PAGE_BYTES:
                    raise limits.too_large(limits.PAGE_BYTES)
                data = found["Body"].read()
        except client.exceptions.NoSuchKey:
            return Gone(document.path, "it was deleted during the build")
        except Exception as error:
            return Failed.because(document.path, error)
        url = f"s3://{bucket}/{prefix}{document.name}"
        return document_page(job.source, document, data, own_url=url, validators=Validators(found["ETag"]))

    yield Listed(len(etags))
    yield from in_parallel(read_object, documents(job.source, etags))
