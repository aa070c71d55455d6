"""A Python index and an npm registry on loopback, and the archives and installed copies to go with them."""

import base64
import hashlib
import io
import json
import tarfile
import zipfile

from support.site import Response, Site


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def tarred(files, links=None):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(_bytes(content))
            archive.addfile(entry, io.BytesIO(_bytes(content)))
        for name, target in (links or {}).items():
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            archive.addfile(entry)
    return out.getvalue()


def metadata(name, version, readme="", headers=()):
    """`headers` are further lines, such as `Project-URL: Source, https://...` or `Requires-Dist: x`."""
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *headers]
    return "\n".join([*lines, "Description-Content-Type: text/markdown", "", readme])


def _stem(name, version):
    return f"{name.replace('-', '_')}-{version}"


def _wheel_files(name, version, files, **about):
    info = f"{_stem(name, version)}.dist-info"
    files = {**files, f"{info}/METADATA": metadata(name, version, **about)}
    return files | {f"{info}/RECORD": "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])}


def _npm_files(name, version, files, **fields):
    return {"package.json": json.dumps({"name": name, "version": version, **fields}), **files}


def wheel(name, version, files, **about):
    return zipped(_wheel_files(name, version, files, **about))


def sdist(name, version, files, **about):
    files = {"PKG-INFO": metadata(name, version, **about), **files}
    return tarred({f"{_stem(name, version)}/{path}": content for path, content in files.items()})


def tarball(name, version, files, **fields):
    return tarred({f"package/{path}": text for path, text in _npm_files(name, version, files, **fields).items()})


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(_bytes(content))


def install_python(site_packages, name, version, files, **about):
    """Returns the .dist-info folder."""
    write_files(site_packages, _wheel_files(name, version, files, **about))
    return site_packages / f"{_stem(name, version)}.dist-info"


def install_npm(project, name, version, files, **fields):
    """Returns the package's folder."""
    write_files(project / "node_modules" / name, _npm_files(name, version, files, **fields))
    return project / "node_modules" / name


class Registry(Site):
    """Put `environ` in the product's environment, with ANYDOCS_OFFLINE unset. `paths` has what was asked for."""

    def __init__(self):
        super().__init__()
        self.index_url = f"{self.url}/simple/"
        self.npm_url = f"{self.url}/npm/"
        self.environ = {
            "UV_DEFAULT_INDEX": self.index_url,
            "UV_NO_CONFIG": "1",
            "PIP_CONFIG_FILE": "/dev/null",
            "npm_config_registry": self.npm_url,
        }
        self._python = {}
        self._npm = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def add_python(self, name, version, files=None, *, sdist_files=None, yanked=False, **about):
        """A wheel of `files` and an sdist of `sdist_files`, where given. Returns their hashes as a lock has them."""
        archives = {}
        if files is not None:
            archives[f"{_stem(name, version)}-py3-none-any.whl"] = wheel(name, version, files, **about)
        if sdist_files is not None:
            archives[f"{_stem(name, version)}.tar.gz"] = sdist(name, version, sdist_files, **about)
        listed = self._python.setdefault(name, [])
        for filename, data in archives.items():
            self.routes[f"/files/{filename}"] = data
            hashes = {"sha256": hashlib.sha256(data).hexdigest()}
            listed.append({"filename": filename, "url": f"../../files/{filename}", "hashes": hashes, "yanked": yanked})
        page = json.dumps({"meta": {"api-version": "1.0"}, "name": name, "files": listed})
        self.routes[f"/simple/{name}/"] = Response(
            page, headers={"Content-Type": "application/vnd.pypi.simple.v1+json"}
        )
        return tuple(f"sha256:{hashlib.sha256(data).hexdigest()}" for data in archives.values())

    def add_npm(self, name, version, files=None, *, tag="latest", **fields):
        """`fields` go into package.json. Returns the tarball's integrity."""
        data = tarball(name, version, files or {}, **fields)
        path = f"/npm/{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode()
        entry = {"name": name, "version": version, "dist": {"tarball": self.url + path, "integrity": integrity}}
        listing = self._npm.setdefault(name, {"name": name, "versions": {}, "dist-tags": {}})
        listing["versions"][version] = entry
        listing["dist-tags"][tag] = version
        self.routes[path] = data
        self.routes[f"/npm/{name}"] = json.dumps(listing)
        self.routes[f"/npm/{name}/{version}"] = self.routes[f"/npm/{name}/{tag}"] = json.dumps(entry)
        return integrity
