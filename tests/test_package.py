import subprocess
import sys
import zipfile
from pathlib import Path

from tests.running import Pared

ROOT = Path(__file__).parent.parent


def test_the_wheel_serves_without_the_checkout(tmp_path, origin, monkeypatch):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
        packed = set(wheel.namelist())
    packages = {name.partition("/")[0] for name in packed if name.endswith(".py")}
    files = (file for package in packages for file in (ROOT / package).rglob("*") if file.is_file())
    assert {str(file.relative_to(ROOT)) for file in files if file.suffix != ".pyc"} <= packed

    monkeypatch.chdir(tmp_path)
    with Pared(tmp_path / "data", env={"PYTHONPATH": str(tmp_path / "installed")}) as proxy:
        page = origin.add(f"<article><p>{'Some words. ' * 200}<img src=a.png>")
        assert proxy.client("level=reader").get(page).headers["pared-applied"] == "level=reader"
        assert proxy.portal().get("/").status_code == 200
