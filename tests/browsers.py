"""How tests launch Chromium, also with an authority installed as on a user's device."""

import os
import subprocess
from pathlib import Path

from pared.net.browser import DISABLE_FEATURES
from tests.programs import need


def launch_options(*flags, home=None):
    """Playwright's options for a Chromium that spends no time on a toolbar."""
    options = {"executable_path": need("chromium"), "args": [DISABLE_FEATURES, *flags]}
    return options | {"env": os.environ | {"HOME": str(home)}} if home else options


def trusting(authority, home):
    """Installs the certificate `authority` in a new home folder, and gives Playwright's launch options."""
    store = Path(home, ".pki/nssdb")
    store.mkdir(parents=True)
    for action in (["-N", "--empty-password"], ["-A", "-t", "C,,", "-n", "pared", "-i", authority]):
        subprocess.run([need("certutil"), "-d", f"sql:{store}", *action], check=True)
    return launch_options(home=home)
