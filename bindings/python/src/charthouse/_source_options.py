"""The keywords of operations on repositories and registries. Those with no description are Helm's flags."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypedDict

from ._json import fields_of
from ._options import Limits
from ._release import Event
from ._release_options import RetryPolicy, Seconds
from ._values import several

Location: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Access:
    """The credentials and TLS settings for a server. Each `_pem` is the text of what `_file` would name."""

    username: str | None = None
    password: str | None = field(default=None, repr=False)
    """For a registry and without a user, an identity token."""
    token: str | None = field(default=None, repr=False)
    """A bearer token, sent in place of the user and password."""
    ca_file: Location | None = None
    ca_pem: str | None = field(default=None, repr=False)
    cert_file: Location | None = None
    cert_pem: str | None = field(default=None, repr=False)
    key_file: Location | None = None
    key_pem: str | None = field(default=None, repr=False)
    insecure_skip_tls_verify: bool = False
    plain_http: bool = False
    pass_credentials: bool = False
    """Sends the credentials also to other hosts that an index or a redirect names."""


@dataclass(frozen=True)
class Repository:
    """A server of an `index.yaml`, under the name that comes before the slash in `name/chart`."""

    name: str
    url: str
    access: Access = Access()


@dataclass(frozen=True, kw_only=True)
class Signing:
    """Which key signs a chart."""

    key: str
    """A part of the key's user ID."""
    keyring: Location | None = field(default=None, repr=False)
    """The secret keys: a path, or armoured text."""
    passphrase: str | None = field(default=None, repr=False)


class SourceOptions(TypedDict, total=False):
    """Where repositories, credentials and caches are kept, and how servers are reached. By default as in Helm."""

    in_memory: bool
    """Keeps in memory whatever has no path here, so that no file of Helm, Docker or GnuPG is read or written."""
    repository_config: Location | None
    repository_cache: Location | None
    registry_config: Location | None
    content_cache: Location | None
    repositories: Iterable[Repository] | None
    """They win over stored ones of the same name, and are never stored."""
    registries: Mapping[str, Access] | None
    """By host, such as `ghcr.io` or `localhost:5000`."""
    proxy: str | None
    """For all requests, or empty for none. By default `HTTPS_PROXY` and its kin decide."""
    offline: bool
    """Sends no request, and fails on what is not cached."""
    retry: RetryPolicy | None
    request_timeout: Seconds | None
    """Of one try, with its download; by default 2 minutes."""
    max_download_size: int | None
    """In bytes; by default 256 MiB."""
    limits: Limits | None


class EventOptions(TypedDict, total=False):
    on_event: Callable[[Event], object] | None
    """Called on the caller's thread. If it raises, the operation is cancelled."""


class AccessOptions(EventOptions, total=False):
    access: Access | None
    """Wins over what is stored for the repository or registry."""


class _Trusting(TypedDict, total=False):
    keyring: Location | None
    """The public keys to trust: a path, or armoured text. By default GnuPG's `pubring.gpg`."""


class VerifyOptions(EventOptions, _Trusting, total=False):
    """The keywords of `Sources.verify`."""


class PullOptions(AccessOptions, _Trusting, total=False):
    """The keywords of `Sources.load` and `Sources.pull`."""

    repo: str | None
    """The URL of a repository that need not have been added."""
    version: str | None
    """A version, or a range such as `^1.2`. By default the latest that is no prerelease."""
    devel: bool
    provenance: bool
    """Gets the provenance file too, if there is one."""
    verify: bool
    destination: Location | None
    """A folder to write the archive to."""
    untar: bool


class PackageOptions(EventOptions, total=False):
    version: str | None
    app_version: str | None
    sign: Signing | None
    destination: Location | None
    """A folder to write the archive to."""


class IndexOptions(EventOptions, total=False):
    url: str | None
    merge: Location | None
    json: bool


class SearchOptions(EventOptions, total=False):
    regexp: bool
    version: str | None
    devel: bool
    versions: bool


class AddRepositoryOptions(EventOptions, total=False):
    force_update: bool


class DependencyOptions(AccessOptions, _Trusting, total=False):
    skip_refresh: bool
    verify: bool


def prepared(options: Mapping[str, Any]) -> dict[str, Any]:
    """With the keywords whose JSON is not that of their value."""
    return {keyword: None if given is None else _convert(keyword, given) for keyword, given in options.items()}


def _convert(keyword: str, given: Any) -> Any:
    match keyword:
        case "keyring":
            return {"text" if isinstance(given, str) and "-----BEGIN PGP " in given else "path": given}
        case "sign" if isinstance(given, Signing):
            return prepared(fields_of(given))
        case "repositories":
            return several(given)
        case "registries":
            return {host: fields_of(access) for host, access in given.items()}
    return given
