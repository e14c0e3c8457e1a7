import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from extractors.levels import Level
from pared.config import Config, load_config
from pared.errors import CommandError
from tests.programs import need
from tests.running import Pared
from tests.servers import CONFIG

EXAMPLE = (CONFIG / "pared.toml").read_text()


def loaded(tmp_path, text, encoding="utf-8", **flags):
    file = tmp_path / "pared.toml"
    file.write_bytes(text.encode(encoding))
    return load_config(file, flags)


def test_the_example_names_every_setting_with_a_value_that_it_takes(tmp_path):
    for name in re.findall(r'"([\w-]+\.(?:pem|key|txt|toml))"', EXAMPLE):
        (tmp_path / name).touch()
    config = loaded(tmp_path, re.sub(r"(?m)^#(?=[a-z])", "", EXAMPLE))
    assert config.model_fields_set == set(Config.model_fields)
    assert (config.cap, config.filter_list) == (2_000_000, (tmp_path / "my-rules.txt",))


def test_the_examples_defaults_are_the_defaults(tmp_path):
    defaults = re.sub(r"(?m)Examples?:\n(#[a-z].*\n)+", "\n", EXAMPLE)
    assert (
        loaded(tmp_path, re.sub(r"(?m)^#(?=[a-z])", "", defaults)).model_dump()
        == loaded(tmp_path, "").model_dump()
    )


def test_a_flag_wins_over_a_variable_and_that_over_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("PARED_PORT", "2")
    monkeypatch.setenv("PARED_LEVEL", "reader")
    config = loaded(tmp_path, 'port = 1\nlevel = "off"\nlan = true', port="3")
    assert (config.port, config.level, config.lan) == (3, Level.READER, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(tmp_path, encoding):
    text = 'Level = " No Images "\r\nCAP = "2 Mbit/s"\r\nallow_destination = "10.0.0.1/8, ::1"\r\n'
    config = loaded(tmp_path, text, encoding)
    assert (config.level, config.cap) == (Level.NO_IMAGES, 2_000_000)
    assert list(map(str, config.allow_destination)) == ["10.0.0.0/8", "::1/128"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("levle = 'lean'", "unknown key 'levle'; did you mean 'level'"),
        ("level = 'thin'", "level: takes 'off', 'lean', 'no-media'"),
        ("cap = 'fast'", "cap: "),
        ("cap = 2", "cap: '2' needs a unit"),
        ("cache-size = '500'", "cache-size: '500' needs a unit"),
        ("port = 70000", "port: give at most 65535"),
        ("level-order = ['no-media']", "level-order: takes no-media, no-scripts, no-images, each once"),
        ("filter-list = ['absent.txt']", "filter-list: takes a file that exists"),
        ("database-url = 'mysql://db'", "database-url: takes a URL such as postgresql://"),
        ("redis-url = 'cache:6379'", "redis-url: takes a URL such as redis://"),
        ("port = 1\nPORT = 2", "one key twice"),
        ("level = lean", "is not TOML"),
    ],
)
def test_a_fault_names_the_file_the_key_and_what_it_takes(tmp_path, text, said):
    with pytest.raises(CommandError, match=r"pared\.toml.*" + re.escape(said)):
        loaded(tmp_path, text)


def test_the_systemd_unit_is_valid_and_its_command_serves(tmp_path, origin):
    unit = (CONFIG / "pared.service").read_text().replace("/opt/pared/bin", str(Path(sys.executable).parent))
    (tmp_path / "pared.service").write_text(unit)
    verdict = subprocess.run(
        [need("systemd-analyze"), "verify", tmp_path / "pared.service"], capture_output=True
    )
    assert verdict.returncode == 0 and b"pared.service" not in verdict.stderr
    line = re.search(r"ExecStart=(.*)", unit)[1]
    _, verb, *flags = shlex.split(
        line.replace("/etc/pared", str(CONFIG)).replace("/var/lib/pared", str(tmp_path))
    )
    with Pared(tmp_path, *flags, verb=verb) as proxy:
        assert proxy.client().get(origin.add("fine")).text == "fine"
