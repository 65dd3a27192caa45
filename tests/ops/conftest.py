import pytest

from tests.support.site import Site


@pytest.fixture
def target(tmp_path):
    site = Site(tmp_path / "target")
    yield site
    site.stop()
