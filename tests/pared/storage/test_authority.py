import ssl
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from pared.storage.authority import Authority, DamagedKeyError
from tests.clock import IN_1972, YEAR, Clock
from tests.origin import Origin, certificate_for


def test_each_installation_has_a_private_key_of_its_own(tmp_path):
    first, again, other = (Authority(tmp_path / name) for name in "aab")
    assert first.fingerprint == again.fingerprint != other.fingerprint
    assert (tmp_path / "a/ca-key.pem").stat().st_mode & 0o777 == 0o600
    assert b"PRIVATE" not in first.pem
    again.issue("bücher.test").verify_directly_issued_by(first.certificate)


def as_first_released(folder, made):
    """Stores an authority as release 0.1.0 did when its clock showed `made`, and returns its certificate."""
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=pared 0a1b2c"), datetime.fromtimestamp(made, UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 7, now - timedelta(2), now + timedelta(3650))
        .add_extension(x509.BasicConstraints(True, 0), True)
        .add_extension(x509.KeyUsage(False, False, False, False, False, True, True, False, False), True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .sign(key, hashes.SHA256())
        .public_bytes(Encoding.PEM)
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (folder / "ca-key.pem").write_bytes(private + certificate)
    return certificate


def is_accepted(authority, installed):
    """By a real client, whose clock is right."""
    with Origin(certificate_for(authority, "localhost", authority.file.with_name("leaf.pem"))) as server:
        trust = ssl.create_default_context(cadata=installed.decode())
        return httpx.get(server.add("hello"), verify=trust, timeout=60, trust_env=False).text == "hello"


@pytest.mark.parametrize("wrong", [IN_1972, 120 * YEAR])
def test_an_authority_made_under_a_wrong_clock_is_valid(tmp_path, monkeypatch, wrong):
    clock = Clock(monkeypatch)
    clock.set(wrong)
    installed = Authority(tmp_path).pem
    clock.correct()
    assert is_accepted(Authority(tmp_path), installed)


@pytest.mark.parametrize("wrong", [IN_1972, 120 * YEAR])
def test_one_stored_with_wrong_dates_is_renewed_alike_by_every_process(tmp_path, wrong):
    as_first_released(tmp_path, wrong)
    first, second = Authority(tmp_path), Authority(tmp_path)
    assert first.pem == second.pem and is_accepted(second, first.file.read_bytes())


@pytest.mark.parametrize("wrong", [IN_1972, 120 * YEAR])
def test_an_installed_authority_outlasts_a_wrong_clock(tmp_path, monkeypatch, wrong):
    installed, clock = as_first_released(tmp_path, time.time()), Clock(monkeypatch)
    clock.set(wrong)
    authority = Authority(tmp_path)
    clock.correct()
    assert is_accepted(authority, installed)
    authority.refresh()
    assert authority.file.read_bytes() == installed


def test_a_key_file_that_lost_its_certificate_takes_it_from_the_copy(tmp_path):
    installed, file = Authority(tmp_path).pem, tmp_path / "ca-key.pem"
    whole = file.read_bytes()
    file.write_bytes(whole[:-200])
    assert Authority(tmp_path).pem == installed and file.read_bytes() == whole


def test_no_flipped_byte_gives_another_authority_or_a_crash(tmp_path):
    first, file = Authority(tmp_path), tmp_path / "ca-key.pem"
    whole = file.read_bytes()
    for at in range(0, len(whole), 3):
        file.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with suppress(DamagedKeyError):
            Authority(tmp_path).issue("a.test").verify_directly_issued_by(first.certificate)
