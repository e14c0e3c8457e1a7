"""pared without its extras, whose modules are hidden from every process that it starts."""

import os
import subprocess
import sys

import pytest

from extractors.extras import EXTRAS
from tests.running import Pared, command, wait_for


@pytest.fixture(autouse=True)
def no_extras(tmp_path, monkeypatch):
    hidden = [module for modules in EXTRAS.values() for module in modules]
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules.update(dict.fromkeys({hidden}))")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("PARED_DATA_DIR", str(tmp_path / "data"))


def test_only_the_modules_behind_an_extra_need_it():
    program = """
import importlib, pkgutil
for package in ("extractors", "monitor", "pared", "pared_cli", "pared_i18n", "proxy_addons"):
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, package + "."):
        try:
            if not module.name.endswith("__main__"):
                importlib.import_module(module.name)
        except ModuleNotFoundError:
            print(module.name)
"""
    failed = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in failed if ".views.slides." not in name] == [
        "extractors.views.pdf.letters",
        "extractors.views.pdf.reading",
        "pared.storage.redis_backend",
    ]


def test_the_proxy_and_portal_work_and_fall_back(tmp_path, origin):
    story = origin.add(f"<article><p>{'Some words. ' * 200}<img src=a.png>")
    shell = origin.add("<body><div id=root></div><script src=app.js></script>")
    with Pared(tmp_path / "data") as proxy:
        assert proxy.client("level=reader").get(story).headers["pared-applied"] == "level=reader"
        assert "app.js" in proxy.client("level=no-scripts").get(shell).text
        assert proxy.client("view=map").get(story).status_code == 200
        portal = proxy.portal()
        assert portal.get("/").status_code == 200
        refusal = portal.post("/api/states", json={"url": story})
        assert refusal.status_code == 503 and "pip install '.[browser]'" in refusal.text
        job = portal.post("/api/crawl", json={"url": story}).json()["id"]
        wait_for(lambda: portal.get(f"/api/jobs/{job}").json()["state"] not in ("queued", "running"))


@pytest.mark.parametrize(
    ("extra", "arguments"),
    [
        ("browser", ["states", "http://127.0.0.1:9/"]),
        ("cluster", ["serve", "--database-url", "postgresql://pared@127.0.0.1:9/pared"]),
        ("cluster", ["serve", "--redis-url", "redis://127.0.0.1:9"]),
        ("capture", ["serve", "--port", "0", "--source", "capture", "--interface", "lo"]),
        ("slides", ["slides", "add", __file__]),
    ],
)
def test_a_feature_says_how_to_get_its_extra(extra, arguments):
    result = command(*arguments)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert f"pip install '.[{extra}]'" in result.stderr
