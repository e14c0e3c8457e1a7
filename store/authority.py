"""This installation's certificate authority. Its key is made on first use and readable by its owner only."""

import secrets
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from store.files import write_whole

LEAF_DAYS = 90


class Authority:
    """Elliptic-curve keys and bare certificates keep each handshake near one kilobyte."""

    def __init__(self, folder: Path) -> None:
        file = folder / "ca-key.pem"
        if not file.exists():
            write_whole(file, _new_authority(), replace=False)
        both = file.read_bytes()
        key = serialization.load_pem_private_key(both, None)
        assert isinstance(key, ec.EllipticCurvePrivateKey)
        self._key = key
        self.certificate = x509.load_pem_x509_certificate(both)
        self.pem = self.certificate.public_bytes(serialization.Encoding.PEM)
        self.leaf_key = ec.generate_private_key(ec.SECP256R1())
        self.file = folder / "ca.pem"
        if not self.file.exists() or self.file.read_bytes() != self.pem:
            write_whole(self.file, self.pem)

    @property
    def name(self) -> str:
        """As devices list it."""
        return str(self.certificate.subject.get_attributes_for_oid(NameOID.COMMON_NAME)[0].value)

    @property
    def fingerprint(self) -> str:
        return self.certificate.fingerprint(hashes.SHA256()).hex(":").upper()

    def issue(self, host: str) -> x509.Certificate:
        """A certificate of `leaf_key` for one host name or address."""
        name: x509.GeneralName
        try:
            name = x509.IPAddress(ip_address(host))
        except ValueError:
            name = x509.DNSName(host.encode("idna").decode())
        return (
            _builder(_name("pared"), self.certificate.subject, self.leaf_key, LEAF_DAYS)
            .add_extension(x509.SubjectAlternativeName([name]), critical=False)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), False)
            .sign(self._key, hashes.SHA256())
        )


def _new_authority() -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = _name(f"pared {secrets.token_hex(3)}")
    signs_certificates = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    certificate = (
        _builder(name, name, key, 3650)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(signs_certificates, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)


def _builder(
    subject: x509.Name, issuer: x509.Name, key: ec.EllipticCurvePrivateKey, days: int
) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return x509.CertificateBuilder(
        issuer, subject, key.public_key(), secrets.randbits(71) + 1, now - timedelta(2), now + timedelta(days)
    )


def _name(common: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common)])
