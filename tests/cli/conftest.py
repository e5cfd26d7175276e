import itertools
import shutil
import tempfile

import pytest
from hosts import two_hosts, why_no_hosts
from support import BUILD, Path, clock, run

CLOCKS = tempfile.TemporaryDirectory(prefix="teamtune-clocks-")
NUMBERS = itertools.count()


def pytest_configure(config):
    config.addinivalue_line("markers", "any_back_end: holds for every Kokkos and MPI, and so is run by scripts/check-install")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    clock.start(Path(CLOCKS.name) / str(next(NUMBERS)))


def pytest_unconfigure():
    CLOCKS.cleanup()


@pytest.fixture(scope="module")
def network():
    if reason := why_no_hosts():
        pytest.skip(reason)
    with two_hosts() as made:
        made.reset("first")
        yield made


@pytest.fixture
def hosts(network):
    """With a shared folder as their `cwd`. Nothing of teamtune's may be left on them."""
    network.reset(str(next(NUMBERS)))
    yield network
    assert network.a.own_files() == network.b.own_files() == list(network.cwd.rglob(".teamtune-*")) == []


@pytest.fixture
def short_tick():
    clock.set_tick(1e-7)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The .tar.gz, unpacked somewhere that it was not built for."""
    folder = tmp_path_factory.mktemp("package")
    run("-G", "TGZ", "-B", folder, program="cpack", cwd=BUILD)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "unpacked")
    return next((folder / "unpacked").iterdir())
