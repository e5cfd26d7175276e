import shutil

import pytest
from support import BUILD, run


def pytest_configure(config):
    config.addinivalue_line("markers", "any_back_end: holds for every Kokkos and MPI, and so is run by scripts/check-install")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The .tar.gz, unpacked somewhere that it was not built for."""
    folder = tmp_path_factory.mktemp("package")
    run("-G", "TGZ", "-B", folder, program="cpack", cwd=BUILD)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "unpacked")
    return next((folder / "unpacked").iterdir())
