"""Checkpoints of each format version must go on opening. The files in format-1/ never change."""

import shutil
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import CLUSTER, run, snapshots, solution, summary

KINDS = sorted(Path(__file__).resolve().parent.glob("format-*/*"))


def final_state(folder):
    if Path(folder, "solution.hdf5").exists():
        return solution(f"{folder}/solution.hdf5")
    if states := sorted(Path(folder).glob("state_*.hdf5")):
        return solution(states[-1])
    return snapshots(folder)[-1]["Coordinates"]


@pytest.mark.parametrize("kind", KINDS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_run_goes_on_from_an_old_checkpoint(kind):
    (checkpoint,) = kind.glob("checkpoint_*.hdf5")
    Path("out").mkdir()
    shutil.copy(checkpoint, "out")
    assert f"resuming from out/{checkpoint.name}" in run(kind / "run.toml", "out").stdout
    run(kind / "run.toml", "unbroken")
    assert summary("out")["steps"] == summary("unbroken")["steps"]
    tolerance = 1e-5 if kind.name == "tree" else 1e-8
    np.testing.assert_allclose(final_state("out"), final_state("unbroken"), rtol=0, atol=tolerance)


def test_each_data_set_has_the_crc_of_its_bytes():
    run(CLUSTER, "out", ranks=3)
    with h5py.File(next(Path("out").glob("checkpoint_*.hdf5"))) as file:
        assert len(file) > 3
        for data in file.values():
            assert data.attrs["crc32"] == zlib.crc32(data[...].tobytes())
