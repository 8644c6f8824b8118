import os
from pathlib import Path

import pytest
from support import require_device

os.environ.setdefault("OMPI_ALLOW_RUN_AS_ROOT", "1")
os.environ.setdefault("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
os.environ.setdefault("OMPI_MCA_rmaps_base_oversubscribe", "1")
# mpirun would otherwise linger for seconds after each exit code that is not 0.
os.environ.setdefault("OMPI_MCA_odls_base_sigkill_timeout", "0")


@pytest.fixture(autouse=True, scope="session")
def own_folder_for_mpirun(tmp_path_factory):
    """Test files run side by side, and each mpirun removes the shared folder when it ends."""
    os.environ.setdefault("OMPI_MCA_orte_tmpdir_base", str(tmp_path_factory.mktemp("mpi")))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cpu", "cuda", "opencl"])
def device(request):
    """The setting that selects each back end in turn."""
    require_device(request.param)
    return {"run.device": request.param}


@pytest.fixture
def data():
    """The folder of published matrices and particle tables."""
    if not os.environ.get("SPARSEC_TEST_DATA"):
        pytest.skip("SPARSEC_TEST_DATA is not set")
    return Path(os.environ["SPARSEC_TEST_DATA"])
