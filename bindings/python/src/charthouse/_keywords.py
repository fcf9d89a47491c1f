"""What the classes of keywords are made from."""

import os
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import TypeAlias, TypeVar

Texts: TypeAlias = str | Iterable[str]
Seconds: TypeAlias = float | timedelta
Location: TypeAlias = str | os.PathLike[str]

Keywords = TypeVar("Keywords", bound=type)

PARTS: dict[type, dict[str, type]] = {}
"""For a class of keywords, the fields of its request that are made from some of them."""


def spreads(**parts: type) -> Callable[[Keywords], Keywords]:
    """Says that the request nests the keywords of these classes, each under the given name."""

    def note(keywords: Keywords) -> Keywords:
        PARTS[keywords] = parts
        return keywords

    return note
