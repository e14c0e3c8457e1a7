"""Real applications from PyPI on loopback, each seeded with 500 known records.

Each is installed once into an environment of its own under the user's cache folder, since Trac cannot live
beside python-multipart. Tests and benchmarks share them:

    with Application("trac") as trac:
        trac.url, trac.requests
"""

import fcntl
import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs

from tests.programs import need

RECORDS = 500
HERE = Path(__file__).parent
APPLICATIONS = {
    "trac": ("/query", ("Trac==1.6", "setuptools<81", "legacy-cgi; python_version >= '3.13'")),
    "drf": ("/items/", ("Django>=5.2,<5.3", "djangorestframework>=3.16,<3.17", "django-filter>=25.1,<26")),
}


def marks(text):
    """The numbers of the seeded records in a text. Each has one mark, such as `item0042x`."""
    return {int(number) for number in re.findall(r"item(\d{4})x", text)}


class Application:
    """`variant` goes to the application's script. Its data is shared between runs: only read it."""

    def __init__(self, name, variant=""):
        path, requirements = APPLICATIONS[name]
        script = HERE / f"{name}_site.py"
        python = _prepared("env", (sys.version, requirements), lambda folder: _install(folder, requirements))
        command = [python / "bin/python", "-W", "ignore", "-B", script]
        sources = (script.read_bytes(), (HERE / "seeded.py").read_bytes())
        data = _prepared(name, sources, lambda folder: subprocess.run([*command, "seed", folder], check=True))
        self._log = tempfile.NamedTemporaryFile("r")  # noqa: SIM115
        self._process = subprocess.Popen(
            [*command, "serve", data, self._log.name, variant], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.origin = f"http://127.0.0.1:{int(self._process.stdout.readline())}"
        self.url = self.origin + path

    @property
    def requests(self):
        """All so far, as `METHOD /path?query`."""
        return Path(self._log.name).read_text().splitlines()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()
        self._log.close()


def _prepared(name, recipe, make):
    cache = platformdirs.user_cache_path("pared-tests", ensure_exists=True)
    folder = cache / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.with_suffix(".ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            folder.with_suffix(".ready").touch()
    return folder


def node_modules(*packages):
    """The folder of these npm packages, each written `name@version`. They are installed once."""

    def install(folder):
        folder.mkdir()
        quietly = ("--silent", "--no-audit", "--no-fund", "--ignore-scripts", "--legacy-peer-deps")
        subprocess.run([npm, "install", "--prefix", folder, *quietly, *packages], check=True)

    npm = need("npm")
    return _prepared("npm", packages, install) / "node_modules"


def _install(folder, requirements):
    uv = shutil.which("uv", path=Path(sys.executable).parent)
    subprocess.run([sys.executable, "-m", "venv", *(["--without-pip"] if uv else []), folder], check=True)
    python = folder / "bin/python"
    installer = (
        [uv, "pip", "install", "--compile-bytecode", "-p", python] if uv else [python, "-m", "pip", "install"]
    )
    subprocess.run([*installer, "--quiet", *requirements], check=True)
