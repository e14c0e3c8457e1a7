"""The optional parts of an installation, and what to tell a user who lacks one."""

from importlib.util import find_spec

EXTRAS = {
    "browser": ("playwright",),
    "capture": ("scapy",),
    "cluster": ("psycopg", "redis"),
    "pdf": ("pypdfium2",),
    "slides": ("pptx", "pypdfium2"),
}
"""Each extra of pyproject.toml that a feature needs, and the modules that it installs."""


def missing_extra(name: str) -> str | None:
    """None if the extra is installed, else the rest of a sentence about the feature that needs it."""
    if all(map(find_spec, EXTRAS[name])):
        return None
    return f"needs the {name} extra: run pip install '.[{name}]' in pared's source folder"
