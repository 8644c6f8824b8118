"""Absurd sizes and deep nesting are refused with their cause, within 1 GiB of memory."""

import gzip
import io
import os
import resource
import struct
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from particle_formats import gadget_bytes, sample, save_hdf5, tipsy_bytes
from support import CLUSTER, CUBE, is_sanitized, run_args, sparsec, the_error

MIB = 1 << 20
BANNER = b"%%MatrixMarket matrix coordinate real general\n"
MATRIX = BANNER + b"1 1 1\n1 1 1\n"
BOEING = b"title\n3 1 1 1\nRUA %d %d %d\n%s\n1 2\n1\n1\n"
VAST = 10**14


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB, 1024 * MIB))


def refusal(*args):
    """ASan reserves terabytes of addresses, so it cannot start under the cap. The threads of a
    large machine would use it up too."""
    cap = None if is_sanitized() else cap_memory
    env = {"OMP_NUM_THREADS": "2", "CUDA_VISIBLE_DEVICES": ""}
    message = the_error(sparsec(*args, code=2, preexec_fn=cap, env=env))
    assert len(message) < 1000
    return message


def tar_of(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, contents in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(contents)
            archive.addfile(entry, io.BytesIO(contents))
    return buffer.getvalue()


def bomb(start, filling):
    """Unpacks to 4 GiB."""
    return gzip.compress(start) + gzip.compress(filling * (4 * MIB // len(filling))) * 1024


def endless(start):
    """A line of 512 MiB, which takes no room on the disk."""
    Path("input").write_bytes(start + b"1" * 2 * MIB)
    os.truncate("input", 512 * MIB)


def unwritten(shapes, **attributes):
    with h5py.File("input", "w") as file:
        for name, (shape, kind) in shapes.items():
            file.create_dataset(name, shape, kind)
        file.attrs.update(attributes)


def compressed_rows(rows, entries, **more):
    arrays = {"indptr": (rows + 1,), "indices": (entries,), "data": (entries,)}
    unwritten({name: (shape, "i8") for name, shape in arrays.items()} | more)


def nested_groups():
    with h5py.File("input", "w") as file:
        file["/".join(["a"] * 2000)] = 1


def vast_snapshot():
    columns = {"Coordinates": (VAST, 3), "Velocities": (VAST, 3), "Masses": (VAST,)}
    unwritten({f"PartType1/{name}": (shape, "f4") for name, shape in columns.items()})


def vast_tipsy():
    whole = tipsy_bytes(sample())
    return whole[:8] + struct.pack(">5I", 2**32 - 1, 3, 0, 2**32 - 1, 0) + whole[28:]


# Each returns the bytes of the file, or writes it.
FILES = {
    "market-rows": (lambda: BANNER + b"%d %d 0\n" % (VAST, VAST), "of memory"),
    "market-entries": (lambda: BANNER + b"9 9 %d\n1 1 1\n" % VAST, "cut short"),
    "market-comments": (lambda: bomb(BANNER, b"%\n"), "no line with the size in its first 4 MiB"),
    "market-endless-comment": (lambda: endless(BANNER + b"%"), "input:2: this line is longer"),
    "market-endless-entry": (lambda: endless(MATRIX), "input:4: this line is longer"),
    "boeing-entries": (lambda: BOEING % (1, 1, VAST, b"(2I2) (2I2) (2F2.0)"), "cut short"),
    "boeing-fields": (
        lambda: BOEING % (1, 1, 10**8, b"(2I2) (10000(10000I1)) (10000(10000F1.0))"),
        "but the file has only",
    ),
    "petsc-entries": (lambda: np.array([1211216, 1, 1, VAST, 1], ">i8").tobytes(), "cut short"),
    "numbers-endless": (lambda: endless(b"1 2 0."), "input:1: this line is longer"),
    "gzip-bomb": (lambda: bomb(MATRIX, b"\n"), "over 500 times its size"),
    "gzip-in-gzip": (lambda: gzip.compress(gzip.compress(MATRIX)), "compressed twice"),
    "tar-in-tar": (lambda: tar_of({"a.tar": tar_of({"a.mtx": MATRIX})}), "another archive"),
    "tar-members": (
        lambda: gzip.compress(tar_of({"a": b""})[:512] * 5000),
        "over 2,000 entries",
    ),
    "hdf5-entries": (lambda: compressed_rows(2, VAST), "of memory"),
    "hdf5-string": (lambda: compressed_rows(2, 0, format=((), "S2000000000")), "too long"),
    "hdf5-groups": (nested_groups, "nested over 32 deep"),
    "gadget-hdf5-count": (vast_snapshot, "of memory"),
    "gadget-hdf5-files": (
        lambda: save_hdf5("input", sample(), NumFilesPerSnapshot=VAST, NumPart_Total=None),
        "name them like",
    ),
    "gadget-count": (lambda: gadget_bytes(sample(), counts=[2**32 - 1] * 6), "does not suit"),
    "tipsy-count": (vast_tipsy, "cut short"),
    "table-endless": (lambda: b"m x y vx vy\n" + b"1 " * 4 * MIB, "input:2: this line is longer"),
    "table-titles": (lambda: b"a title\n" * MIB, "over 100 lines"),
}


@pytest.mark.parametrize("name", FILES)
def test_an_absurd_file_is_refused(name):
    make, cause = FILES[name]
    if contents := make():
        Path("input").write_bytes(contents)
    assert cause in refusal("info", "input")


CONFIGS = {
    "arrays": ("a = " + "[" * 100_000, "run.toml:1: brackets or dotted keys are nested"),
    "inline-tables": ("\na = " + "{a = " * 40_000, "run.toml:2: brackets or dotted keys"),
    "dotted-key": ("'.'." * 60_000 + "a = 1", "nested over 16 deep"),
    "long-key": ("a" * 250_000 + " = 1", "unknown key aaa"),
    "long-path": ("matrix.file = '" + "a/" * 100_000 + "'", "a path of up to 4096 bytes"),
    "parts": ("[[particles]]\n" * 2000, "at most 500"),
    "length": ("#" * MIB, "at most 256 KiB"),
}


@pytest.mark.parametrize("name", CONFIGS)
def test_an_absurd_config_is_refused(name):
    text, cause = CONFIGS[name]
    Path("run.toml").write_text(text)
    assert cause in refusal("run", "run.toml")


SETTINGS = [
    (CLUSTER, "units", "{" + "a." * 60_000 + "a = 1}", "units.system must be one of"),
    (CLUSTER, "particles.count", 2**63 - 1, "of memory"),
    (CLUSTER, "output.interval", 1e-300, "over a million snapshots"),
    (CUBE, "matrix.grid", [2**63 - 1] * 3, "of memory"),
    (CUBE, "matrix.block_size", VAST, "from 1 to 1024"),
    (CUBE, "solver.restart", VAST, "at most 4096"),
]


@pytest.mark.parametrize(
    ("problem", "key", "value", "cause"), SETTINGS, ids=[key for _, key, *_ in SETTINGS]
)
def test_an_absurd_setting_is_refused(problem, key, value, cause):
    assert cause in refusal(*run_args(problem, "out", {key: value}))
    assert not Path("out").exists()


LARGE_BLOCKS = {"solver.preconditioner": "point-block-jacobi", "matrix.block_size": 1024}
TOO_LARGE_FOR_THE_CAP = {
    "particles": (CLUSTER, {"particles.count": 30_000_000}),
    "grid": (CUBE, {"matrix.grid": [250] * 3}),
    "basis": (CUBE, {"matrix.grid": [60] * 3, "solver.method": "gmres", "solver.restart": 4096}),
    "blocks": (CUBE, {"matrix.grid": [64] * 3, **LARGE_BLOCKS}),
}


@pytest.mark.parametrize("name", TOO_LARGE_FOR_THE_CAP)
def test_a_problem_that_only_the_cap_forbids_is_refused(name):
    if is_sanitized():
        pytest.skip("ASan cannot start under the cap")
    problem, settings = TOO_LARGE_FOR_THE_CAP[name]
    assert "of memory" in refusal(*run_args(problem, "out", settings))
