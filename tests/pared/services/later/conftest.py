import pytest

from tests.pair import Pair
from tests.running import Pared


@pytest.fixture(scope="package")
def server(tmp_path_factory, origin_ca):
    """A proxy beyond the slow link, under a plan."""
    flags = ["--data-plan", "900GB", "--https", "intercept", "--origin-ca", origin_ca.file]
    with Pared(tmp_path_factory.mktemp("server"), *flags) as proxy:
        yield proxy


@pytest.fixture(scope="package")
def pair(tmp_path_factory):
    with Pair(tmp_path_factory.mktemp("pair"), near=["--data-plan", "900GB"]) as running:
        yield running
