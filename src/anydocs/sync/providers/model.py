"""The model, which is wanted as soon as a source has vectors or is to get them."""

from contextlib import ExitStack, closing, suppress
from pathlib import Path

from anydocs import embedding
from anydocs.builder.report import Watcher, download_progress
from anydocs.errors import ReleaseError
from anydocs.release.listing import find_listing
from anydocs.settings import Settings
from anydocs.store.model import find_model, get_model
from anydocs.sync.plan import Need, Role
from anydocs.sync.providers.base import Provider, Task
from anydocs.sync.source import Wanted


class ModelProvider(Provider):
    origin = "model"
    title = "the model"

    def activity(self, name: str) -> str:
        return "The model is being downloaded."

    def needs(self, wanted: Wanted) -> list[Need]:
        is_used = any(source.summary.vectors for source in wanted.sources)
        if not embedding.available() or not (is_used or any(source.wants_vectors for source in wanted.sources)):
            return []
        held = find_model(self.settings) is not None
        return [Need(key=self.key(embedding.MODEL_ID), role=Role.MODEL, held=held, optional=not is_used)]

    def perform(self, task: Task) -> None:
        _get(self.settings, task.watcher)


def model_for_build(settings: Settings, watcher: Watcher) -> Path | None:
    """For a source that is not yet in any scope. None means words only, until the planner gets the model."""
    if embedding.available():
        with suppress(ReleaseError):
            _get(settings, watcher)
    return find_model(settings)


def _get(settings: Settings, watcher: Watcher) -> None:
    listing = None if settings.offline else find_listing(settings)
    manifest = listing.manifest() if listing else None
    in_release = manifest is not None and manifest.has_model
    with ExitStack() as stack:
        release = None
        if listing and not listing.is_absent() and (in_release or manifest is None):
            release = stack.enter_context(closing(listing.remote()))
        try:
            get_model(
                settings,
                find_model(settings) or settings.model_dir,
                release=release,
                from_publisher=not in_release,
                progress=download_progress(watcher),
            )
        except ReleaseError as error:
            raise ReleaseError(f"The model could not be fetched, so search runs on words alone: {error}") from error
