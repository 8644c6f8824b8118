"""The commands check and info."""

import re
from pathlib import Path

import pytest
import scipy.io
from support import CLUSTER, CONFIGS, CUBE, ROOT, run, sparsec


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


def test_the_manual_lists_exactly_the_keys_of_the_schema():
    schema = (ROOT / "lib/driver/config/schema.cpp").read_text()
    manual = (ROOT / "docs/configuration.md").read_text()
    keys = set(re.findall(r'\{"(\w+\.\w+)",', schema))
    assert len(keys) > 40
    assert (
        set(re.findall(r"^\| `(\w+\.\w+)` \|", manual.split("## Keys")[1].split("\n## ")[0], re.M))
        == keys
    )
