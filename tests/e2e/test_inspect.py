"""The commands check and info."""

from pathlib import Path

import pytest
import scipy.io
from support import CLUSTER, CONFIGS, CUBE, run, sparsec


@pytest.mark.parametrize("config", sorted(CONFIGS.glob("*.toml")), ids=lambda path: path.stem)
def test_check_prints_a_config_and_writes_nothing(config):
    printed = sparsec("check", config).stdout
    assert "# memory: about" in printed and "# disk: about" in printed
    assert not list(Path().iterdir())
    Path("again.toml").write_text(printed)
    assert sparsec("check", "again.toml").stdout == printed


def test_check_plans_for_a_larger_machine():
    flags = ["check", CONFIGS / "poisson.toml", "--set", "matrix.grid=[4000, 4000, 4000]"]
    assert (
        "64,000,000,000 rows, 447,904,000,000 nonzeros" in sparsec(*flags, "--ranks", 4096).stdout
    )
    sparsec(*flags, code=2)


def test_info_lists_every_rank():
    lines = sparsec("info", ranks=3).stdout.splitlines()
    assert [line.split(" on ")[0] for line in lines[1:]] == ["rank 0", "rank 1", "rank 2"]


def test_info_tells_each_kind_of_file():
    run(CLUSTER, "stars")
    run(CUBE, "cube")
    for path, expected in [
        ("stars/checkpoint_40.hdf5", "checkpoint at step 40"),
        ("stars/snapshot_0001.hdf5", "type 1: 301 particles"),
        ("cube/solution.hdf5", "14,335 rows"),
        (CONFIGS / "figure-eight.txt", "total mass 3,"),
    ]:
        assert expected in sparsec("info", path).stdout


@pytest.mark.parametrize(
    "name", ["matrices/bcsstk14.mtx", "matrices/west0479.mtx", "formats/b1_ss.mtx"]
)
def test_info_counts_as_scipy_does(data, name):
    matrix = scipy.io.mmread(data / name).tocsr()
    printed = sparsec("info", data / name).stdout
    assert f"{matrix.nnz:,} nonzeros" in printed
    assert ("not symmetric" in printed) == ((matrix != matrix.T).nnz > 0)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "matrices/mahindas.rua",
            ["Harwell-Boeing: matrix of 1258 by 1258", "55 right-hand sides"],
        ),
        ("matrices/mhd1280b.tar.gz", ["Rutherford-Boeing", "complex hermitian", "  Hermitian"]),
        ("matrices/tiny_system_with_x0", ["PETSc", "1 right-hand side and a first guess"]),
        ("matrices/matr33.txt", ["blocks of 3 by 3"]),
        ("formats/2col_array.mtx", ["2 vectors of 3 rows, real"]),
        ("formats/a0.mtx", ["matrix of 0 by 0, pattern general"]),
    ],
)
def test_info_describes_every_format(data, name, expected):
    printed = sparsec("info", data / name).stdout
    assert all(words in printed for words in expected), printed


def test_info_describes_what_cannot_be_solved():
    Path("a").write_text("%%MatrixMarket matrix coordinate integer general\n2 3 1\n1 3 7\n")
    assert "not square" in sparsec("info", "a").stdout
    Path("b").write_text("1.5\n2\n3\n")
    assert "bare numbers: 1 vector of 3 rows" in sparsec("info", "b").stdout


def test_a_lone_process_needs_no_folder_that_others_might_remove():
    done = sparsec("info", env={"OMPI_MCA_orte_tmpdir_base": "/dev/null/none"})
    assert "rank 0" in done.stdout
