"""The TOML files that say how to read an XML vocabulary for displays."""

import tomllib
from dataclasses import MISSING, fields
from pathlib import Path

import webencodings

from extractors.views.maps.vocabulary import Vocabulary

_PATHS = {field.name: field.default is MISSING for field in fields(Vocabulary) if field.name != "namespaces"}
"""Each key, and whether it is required."""


def read_vocabulary(file: Path) -> Vocabulary:
    """Raises `ValueError`, with a message that names the file and the key."""
    from lxml import etree

    try:
        written = tomllib.loads(webencodings.decode(file.read_bytes(), "utf-8", "strict")[0])
    except OSError as error:
        raise ValueError(f"cannot read {file}: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"cannot read {file} as TOML: {error}") from None
    table = {key.strip().lower().replace("-", "_"): value for key, value in written.items()}
    namespaces = table.pop("namespaces", {})
    if not isinstance(namespaces, dict) or not all(isinstance(uri, str) for uri in namespaces.values()):
        raise ValueError(f"in {file}, namespaces takes a table of prefixes and URIs")
    if lacking := [key for key, required in _PATHS.items() if required and not table.get(key)]:
        raise ValueError(f"{file} lacks {', '.join(lacking)}")
    for key, path in table.items():
        if key not in _PATHS:
            raise ValueError(f"in {file}, there is no key {key!r}; there are {', '.join(_PATHS)}")
        try:
            etree.XPath(path, namespaces=namespaces)(etree.Element("trial"))
        except (etree.XPathError, TypeError, ValueError) as error:
            raise ValueError(f"in {file}, {key} takes an XPath: {error}") from None
    return Vocabulary(**table, namespaces=tuple(namespaces.items()))
