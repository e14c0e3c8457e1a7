"""Naming pared's own scripts in a content security policy."""

import hashlib
from base64 import b64encode


def hash_source(script: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
