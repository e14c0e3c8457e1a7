from store.authority import Authority


def test_each_installation_has_a_private_key_of_its_own(tmp_path):
    first, again, other = (Authority(tmp_path / name) for name in "aab")
    assert first.fingerprint == again.fingerprint != other.fingerprint
    assert (tmp_path / "a/ca-key.pem").stat().st_mode & 0o777 == 0o600
    assert b"PRIVATE" not in first.pem
    again.issue("bücher.test").verify_directly_issued_by(first.certificate)
