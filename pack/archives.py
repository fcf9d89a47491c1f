"""Writes the files of a package. The same contents give the same bytes."""

import gzip
import io
import tarfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import tomllib
from toolchain import ROOT

VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
TIME = datetime(2000, 1, 1, tzinfo=UTC)

# By their paths in the package.
Files = dict[str, Path | str]


def write_tar(path: Path, folder: str, files: Files) -> None:
    with gzip.GzipFile(path, "wb", compresslevel=6, mtime=0) as packed, tarfile.open(mode="w", fileobj=packed) as tar:
        for name, source in sorted(files.items()):
            entry, content = tarfile.TarInfo(f"{folder}/{name}"), _content(source)
            entry.size, entry.mode, entry.mtime = len(content), _mode(source), int(TIME.timestamp())
            tar.addfile(entry, io.BytesIO(content))


def write_zip(path: Path, folder: str, files: Files) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, source in sorted(files.items()):
            entry = zipfile.ZipInfo(f"{folder}/{name}", TIME.timetuple()[:6])
            entry.external_attr = _mode(source) << 16
            archive.writestr(entry, _content(source), zipfile.ZIP_DEFLATED)


def size_of(files: Files) -> int:
    return sum(source.stat().st_size if isinstance(source, Path) else len(source.encode()) for source in files.values())


def _content(source: Path | str) -> bytes:
    return source.read_bytes() if isinstance(source, Path) else source.encode()


def _mode(source: Path | str) -> int:
    return 0o755 if isinstance(source, Path) and source.stat().st_mode & 0o100 else 0o644
