import pytest
from harness import Pkgbuild


@pytest.fixture
def pkgbuild(tmp_path):
    return Pkgbuild(tmp_path)
