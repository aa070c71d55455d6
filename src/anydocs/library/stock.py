"""Which sources there are, which are in scope, and which file serves each."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from anydocs.errors import ConfigError, ReleaseError
from anydocs.index.summary import Summary
from anydocs.library import manual
from anydocs.library.places import MANUAL, Places
from anydocs.release.cache import ReleaseCache
from anydocs.release.manifest import Entry, Manifest
from anydocs.settings import Settings, checkout_root, packaged

if TYPE_CHECKING:
    from anydocs.sources import Source

OWN, BUILD, RELEASE, LOCAL, PACKAGE = "your own", "build folder", "release", "built locally", "package"


@dataclass(frozen=True)
class Held:
    """A source and where it comes from. It has no entry until its index is on this machine."""

    summary: Summary
    origin: str
    entry: Entry | None = None
    folder: Path | None = None

    @property
    def ready(self) -> bool:
        return self.entry is not None or self.origin == PACKAGE


@dataclass
class Stock:
    known: dict[str, Held] = field(default_factory=dict)
    default: list[str] = field(default_factory=list)  # what is served when ANYDOCS_SOURCES is unset
    errors: dict[str, str] = field(default_factory=dict)  # the user's own YAML that cannot be read


@cache
def catalogue() -> dict[str, "Source"]:
    from anydocs.sources import load_sources

    return load_sources(packaged("sources"), trusted=True)[0]


def summary_of(source: "Source") -> Summary:
    return Summary(source.id, source.title, source.tags, source.aliases, source.base_url, source.optional)


def checkout_build() -> Path | None:
    return root / "build" if (root := checkout_root()) else None


def take_stock(settings: Settings, places: Places, release: ReleaseCache | None) -> Stock:
    """Raises ConfigError or ReleaseError only for ANYDOCS_INDEX, which has nothing to fall back on."""
    if settings.index:
        built = _held(Manifest.read(settings.index).entries, BUILD, settings.index)
        if not built:
            raise ConfigError(
                f"ANYDOCS_INDEX is {settings.index}, which holds no index: it has no manifest.json with a source."
            )
        default = [name for name, held in built.items() if not held.summary.optional] or list(built)
        own = _own(places)[0] if _takes_documents(settings) else {}
        ingested = {
            name: held for name, held in own.items() if (places.documents / name).is_dir() and name not in built
        }
        return Stock(built | ingested, default + list(ingested))
    listed = {name: Held(summary_of(source), RELEASE) for name, source in catalogue().items()}
    manifest = release.manifest() if release else None
    published = {name: Held(entry.summary, RELEASE) for name, entry in manifest.entries.items()} if manifest else {}
    downloaded = _held(release.entries(), RELEASE, release.folder) if release else {}
    built = _built(checkout_build(), BUILD)
    own, errors = _own(places)
    local = {name: held for name, held in _built(places.local_build, LOCAL).items() if name in listed}
    known = listed | published | local | downloaded | built | {MANUAL: Held(manual.SUMMARY, PACKAGE)} | own
    offered = [*(published if manifest or built else listed), *built]
    enabled = {file.name for file in places.enabled.glob("*")}
    default = (
        [name for name in offered if not known[name].summary.optional] + sorted(enabled & known.keys()) + list(own)
    )
    return Stock(known, list(dict.fromkeys(default)), errors)


def watched_paths(settings: Settings, places: Places, release: ReleaseCache | None) -> list[Path]:
    """The stock can only change when one of these does."""
    if settings.index:
        own = [places.own_build / "manifest.json", places.own_sources] if _takes_documents(settings) else []
        return [settings.index / "manifest.json", *own]
    folders = filter(None, (checkout_build(), places.own_build, places.local_build))
    cached = [release.pointers, release.manifest_file] if release else []
    return [*(folder / "manifest.json" for folder in folders), places.own_sources, places.enabled, *cached]


def _takes_documents(settings: Settings) -> bool:
    return "ingest_doc" in settings.tools


def _own(places: Places) -> tuple[dict[str, Held], dict[str, str]]:
    from anydocs.sources import load_sources

    sources, errors = load_sources(places.own_sources)
    built = _built(places.own_build, OWN)
    own = {name: built.get(name) or Held(summary_of(source), OWN) for name, source in sources.items()}
    # A slip in the YAML does not take away the index that it last gave.
    return own | {name: built[name] for name in errors if name in built}, {n: str(e) for n, e in errors.items()}


def _built(folder: Path | None, origin: str) -> dict[str, Held]:
    try:
        entries = Manifest.read(folder).entries if folder else {}
    except ReleaseError:
        return {}
    here = {name: e for name, e in entries.items() if folder and (folder / e.index_name).is_file()}
    return _held(here, origin, folder)


def _held(entries: dict[str, Entry], origin: str, folder: Path | None) -> dict[str, Held]:
    return {name: Held(entry.summary, origin, entry, folder) for name, entry in entries.items()}
