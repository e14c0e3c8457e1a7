import ast
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from extractors.extras import EXTRAS
from tests.running import Pared

ROOT = Path(__file__).parent.parent
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())
OPTIONAL = SETTINGS["project"]["optional-dependencies"]


def declared(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


def distributions(modules):
    known = packages_distributions()
    return {canonicalize_name(name) for module in modules for name in known.get(module, [module])}


def test_every_library_that_the_source_imports_is_declared():
    packages = SETTINGS["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    imported = set()
    for file in (file for package in packages for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    # zstd is in `compression` from Python 3.14 on, and in `backports` before.
    other_python = "backports" if sys.version_info >= (3, 14) else "compression"
    optional = {module for modules in EXTRAS.values() for module in modules}
    libraries = distributions(imported - {*packages, *sys.stdlib_module_names, other_python, *optional})
    assert "mitmproxy" in libraries
    assert libraries - declared(SETTINGS["project"]["dependencies"]) == set()


def test_the_extras_install_the_modules_that_features_look_for():
    assert {name: distributions(EXTRAS[name]) for name in EXTRAS} == {
        name: declared(OPTIONAL[name]) for name in Requirement(*OPTIONAL["all"]).extras
    }


def test_the_wheel_serves_without_the_checkout(tmp_path, origin, monkeypatch):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
        packed = set(wheel.namelist())
    packages = {name.partition("/")[0] for name in packed if name.endswith(".py")}
    files = (file for package in packages for file in (ROOT / package).rglob("*") if file.is_file())
    assert {str(file.relative_to(ROOT)) for file in files if file.suffix not in (".pyc", ".po")} <= packed
    assert any(name.endswith(".dist-info/licenses/NOTICE") for name in packed)

    monkeypatch.chdir(tmp_path)
    with Pared(tmp_path / "data", env={"PYTHONPATH": str(tmp_path / "installed")}) as proxy:
        page = origin.add(f"<article><p>{'Some words. ' * 200}<img src=a.png>")
        assert proxy.client("level=reader").get(page).headers["pared-applied"] == "level=reader"
        assert proxy.portal().get("/").status_code == 200
