"""Programs that some tests drive. Without one, those tests skip and say so; in CI they fail."""

import os
import shutil

import pytest


def need(program):
    """The path of `program`."""
    path = shutil.which(program)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path
