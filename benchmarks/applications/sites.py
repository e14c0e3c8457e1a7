"""Installs the applications, gives each a user and some data, and starts it at an address of its own."""

import base64
import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, contextmanager
from pathlib import Path

from benchmarks.page_loads_rig import listening

USER, PASSWORD = "ann", "high-water-at-noon"
PORT = 8000
PYPI = (
    "wagtail==8.1.1",
    "django-oscar[sorl-thumbnail]==4.2.1",
    "trac==1.6",
    "setuptools<81",  # Trac imports pkg_resources.
    "fava==1.30.16",
    "copyparty==1.20.29",
    "datasette==0.65.7",
)
NPM = ("tiddlywiki@5.4.1", "node-red@4.1.18", "verdaccio@6.8.0")
DOKUWIKI = Path("/usr/share/dokuwiki")


def install(folder: Path) -> None:
    if not (folder / "python/bin/datasette").exists():
        _run(sys.executable, "-m", "venv", folder / "python")
        _run(folder / "python/bin/pip", "install", *PYPI)
    if not (folder / "node/node_modules/.bin/verdaccio").exists():
        _run("npm", "install", "--prefix", folder / "node", "--ignore-scripts", *NPM)
    programs = [folder / "python/bin", folder / "node/node_modules/.bin", os.environ["PATH"]]
    os.environ["PATH"] = os.pathsep.join(map(str, programs))


@contextmanager
def running(name: str, folder: Path) -> Iterator[str]:
    """Gives the application's address. Its data is made once, and each run works on a copy."""
    prepare, command = _SITES[name]
    host, seed = f"127.0.1.{list(_SITES).index(name) + 1}", folder / "seeds" / name
    if not seed.exists():
        draft = Path(tempfile.mkdtemp(dir=folder))
        with chdir(draft):
            prepare()
        seed.parent.mkdir(exist_ok=True)
        draft.rename(seed)
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(seed, copy, dirs_exist_ok=True, symlinks=True)
        line = f"cd {copy} && exec {command.format(host=host, port=PORT)} >{folder}/{name}.log 2>&1"
        with listening(["sh", "-c", line], PORT, host):
            yield f"http://{host}:{PORT}"


def _run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def _wagtail() -> None:
    _run("wagtail", "start", "harbour", ".")
    with Path("home/models.py").open("a") as models:
        models.write(
            "\n\nfrom wagtail.fields import RichTextField\n\n\nclass Story(Page):\n"
            "    body = RichTextField()\n    content_panels = Page.content_panels + ['body']\n"
        )
    Path("home/templates/home/story.html").write_text(
        "{% extends 'base.html' %}{% load wagtailcore_tags %}"
        "{% block content %}<h1>{{ page.title }}</h1>{{ page.body|richtext }}{% endblock %}"
    )
    user = "from django.contrib.auth.models import User\n"
    user += f"User.objects.create_superuser({USER!r}, '', {PASSWORD!r})"
    for step in (["makemigrations"], ["migrate"], ["shell", "-c", user]):
        _run("python", "manage.py", *step)


def _oscar() -> None:
    shutil.copy(Path(__file__).with_name("oscar_shop.py"), "shop.py")
    shutil.copy(Path(__file__).with_name("oscar_site.py"), ".")
    _run("python", "shop.py", "seed")


def _trac() -> None:
    _run("trac-admin", "project", "initenv", "Harbour", "sqlite:db/trac.db")
    _run("trac-admin", "project", "permission", "add", "anonymous", "TICKET_CREATE", "TICKET_MODIFY")


def _dokuwiki() -> None:
    for name in (
        "attic",
        "cache",
        "index",
        "locks",
        "log",
        "media",
        "media_attic",
        "media_meta",
        "meta",
        "pages",
    ):
        Path("data", name).mkdir(parents=True)
    Path("data/tmp").mkdir()
    Path("conf.php").write_text("<?php define('DOKU_CONF', __DIR__ . '/');")
    Path("local.php").write_text("<?php $conf['savedir'] = __DIR__ . '/data'; $conf['useacl'] = 1;")
    Path("acl.auth.php").write_text("* @ALL 1\n* @user 16\n")
    Path("users.auth.php").write_text(
        f"{USER}:{hashlib.md5(PASSWORD.encode()).hexdigest()}:Ann:a@a.test:user\n"
    )


def _fava() -> None:
    Path("books.beancount").write_text(
        "2020-01-01 open Assets:Cash\n2020-01-01 open Expenses:Rope\n"
        '2020-02-01 * "Chandler" "Rope"\n  Expenses:Rope 9 EUR\n  Assets:Cash\n'
    )


def _copyparty() -> None:
    Path("files").mkdir()


def _datasette() -> None:
    with closing(sqlite3.connect("harbour.db")) as database, database:
        database.execute("create table boats (id integer primary key, name text, metres integer)")
        database.executemany(
            "insert into boats values (?, ?, ?)", [(n, f"Boat {n}", n % 20) for n in range(300)]
        )


def _tiddlywiki() -> None:
    _run("tiddlywiki", "wiki", "--init", "server")


def _node_red() -> None:
    Path("settings.js").write_text(
        "module.exports = {flowFile: 'flows.json', telemetry: {enabled: false}, editorTheme: {tours: false}}"
    )
    step = {"id": "step", "type": "function", "z": "sheet", "func": "return msg;", "wires": [[]]}
    flows = [{"id": "sheet", "type": "tab", "label": "Tides"}, step | {"x": 150, "y": 80}]
    Path("flows.json").write_text(json.dumps(flows))


def _verdaccio() -> None:
    digest = base64.b64encode(hashlib.sha1(PASSWORD.encode()).digest()).decode()
    Path("htpasswd").write_text(f"{USER}:{{SHA}}{digest}\n")
    Path("config.yaml").write_text(
        "storage: ./storage\nauth: {htpasswd: {file: ./htpasswd}}\n"
        "packages: {'**': {access: $authenticated, publish: $authenticated}}\n"
    )
    file = "http://localhost/tide-table/-/tide-table-1.0.0.tgz"
    version = {"name": "tide-table", "version": "1.0.0", "description": "Tides", "dist": {"tarball": file}}
    package = {"name": "tide-table", "versions": {"1.0.0": version}, "dist-tags": {"latest": "1.0.0"}}
    package |= {"readme": "High water is at noon.", "time": {"1.0.0": "2020-01-01T00:00:00Z"}}
    Path("storage/tide-table").mkdir(parents=True)
    Path("storage/tide-table/package.json").write_text(json.dumps(package))
    Path("storage/.verdaccio-db.json").write_text(json.dumps({"list": ["tide-table"], "secret": "s" * 32}))


_SITES: dict[str, tuple[Callable[[], None], str]] = {
    "wagtail": (_wagtail, "python manage.py runserver --noreload {host}:{port}"),
    "oscar": (_oscar, "python shop.py runserver --noreload {host}:{port}"),
    "trac": (_trac, "tracd --single-env --hostname {host} --port {port} project"),
    "dokuwiki": (_dokuwiki, f"php -d auto_prepend_file=$PWD/conf.php -S {{host}}:{{port}} -t {DOKUWIKI}"),
    "fava": (_fava, "fava --host {host} --port {port} books.beancount"),
    "copyparty": (_copyparty, "env XDG_CONFIG_HOME=$PWD copyparty -i {host} -p {port} -v files::rw"),
    "datasette": (_datasette, "datasette --host {host} --port {port} harbour.db"),
    "tiddlywiki": (_tiddlywiki, "tiddlywiki wiki --listen host={host} port={port}"),
    "node-red": (
        _node_red,
        "node-red --userDir . --settings $PWD/settings.js -D uiHost={host} --port {port}",
    ),
    "verdaccio": (_verdaccio, "verdaccio --config ./config.yaml --listen {host}:{port}"),
}
