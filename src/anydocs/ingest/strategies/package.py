"""`package`: one version of a Python or npm package."""

from collections.abc import Iterator

from anydocs.catalog.strategies import PackageSource
from anydocs.ingest.outcomes import Outcome
from anydocs.ingest.strategies import Job
from anydocs.packages.strategy import read_package


def read(job: Job[PackageSource]) -> Iterator[Outcome]:
    yield from read_package(job.source, job.settings)
