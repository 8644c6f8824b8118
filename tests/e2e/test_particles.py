"""Models, and particles of several types."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from support import CLUSTER, diagnostics, results, run, snapshots, sparsec, summary, the_error

SOFTENINGS = {0: 0.3, 2: 0.0, 5: 0.05}
CONFIG = """[particles]
file = "typed.txt"
[gravity]
softening = {5 = 0.05, 0 = 0.3, 2 = 0}
[time]
dt = 0.001
end = 0.01
[output]
fields = ["acceleration", "potential"]
"""


def typed_table(count=200):
    """Writes a config and its table, whose rows are id, type, m, position and velocity."""
    random = np.random.default_rng(4)
    rows = np.column_stack(
        [
            3 * random.permutation(count),
            random.choice(list(SOFTENINGS), count),
            random.uniform(0.001, 0.01, count),
            random.normal(size=(count, 6)),
        ]
    )
    np.savetxt("typed.txt", rows, header="id type m x y z vx vy vz")
    Path("typed.toml").write_text(CONFIG)
    return rows


@pytest.mark.parametrize("ranks", [1, 4])
def test_each_type_has_its_group_and_a_pair_uses_the_larger_softening(device, ranks):
    rows = typed_table()
    rows = rows[np.argsort(rows[:, 0])]
    ids, types, m, x = rows[:, 0], rows[:, 1].astype(int), rows[:, 2], rows[:, 3:6]
    eps = np.array([SOFTENINGS[k] for k in types])
    offsets = x[None] - x[:, None]
    squares = (offsets**2).sum(axis=2) + np.maximum.outer(eps, eps) ** 2
    np.fill_diagonal(squares, np.inf)
    acceleration = np.einsum("j,ij,ijk->ik", m, squares**-1.5, offsets)
    potential = -(squares**-0.5) @ m

    run("typed.toml", "out", device, ranks=ranks)
    assert summary("out")["force_error"]["p99"] < 1e-13
    with h5py.File("out/snapshot_0000.hdf5") as file:
        assert set(file) == {"Header", "PartType0", "PartType2", "PartType5"}
        header = file["Header"].attrs
        assert list(header["NumPart_Total"]) == list(np.bincount(types))
        assert list(header["SofteningByType"]) == [0.3, 0, 0, 0, 0, 0.05]
        assert header["Softening"] == 0.3
        for k in SOFTENINGS:
            group, own = file[f"PartType{k}"], types == k
            np.testing.assert_array_equal(group["ParticleIDs"], ids[own])
            np.testing.assert_allclose(group["Acceleration"], acceleration[own], atol=1e-13)
            np.testing.assert_allclose(group["Potential"], potential[own], rtol=1e-12)
    for path in ("out/snapshot_0000.hdf5", "typed.txt"):
        assert f"type 5: {(types == 5).sum()} particles" in sparsec("info", path).stdout


def test_a_run_with_types_resumes_to_the_bit_and_only_with_its_own_softenings():
    typed_table()
    run("typed.toml", "whole")
    run("whole/resolved.toml", "parts", {"run.stop_after": 4}, code=76)
    other = {"gravity.softening": "{0=0.3,2=0.1,5=0.05}"}
    error = the_error(run("typed.toml", "parts", other, code=2))
    assert "was {0 = 0.3, 2 = 0.0, 5 = 0.05} and is now {0 = 0.3, 2 = 0.1, 5 = 0.05}" in error
    run("typed.toml", "parts")
    assert results("parts") == results("whole")


def test_a_type_needs_a_softening_and_only_unsoftened_pairs_may_not_coincide():
    Path("typed.toml").write_text(CONFIG)
    rows = "type m x y vx vy\n2 1 1 0 0 0\n5 1 1 0 0 0\n"
    Path("typed.txt").write_text(rows)
    run("typed.toml", "softened")
    Path("typed.txt").write_text(rows + "2 1 1 0 0 0\n")
    assert "particles 1 and 3 are at" in the_error(run("typed.toml", "out", ranks=2, code=2))
    Path("typed.txt").write_text(rows + "3 1 2 0 0 0\n")
    error = the_error(run("typed.toml", "out", ranks=2, code=2))
    assert "typed.toml:4: there are particles of type 3" in error


@pytest.mark.parametrize(
    ("model", "virial_ratio"),
    [
        ({"particles.model": "hernquist", "particles.cutoff": 50}, 1),
        ({"particles.model": "uniform-sphere", "particles.virial_ratio": 0.001}, 0.001),
    ],
)
def test_a_model_has_the_size_asked_for(model, virial_ratio):
    settings = {**model, "particles.count": 20000, "gravity.softening": 0, "time.end": 0}
    done = run(CLUSTER, "virial", {**settings, "particles.virial_radius": 2, "gravity.G": 3})
    assert "far from 1" not in done.stderr
    first = diagnostics("virial")[0]
    assert first["potential_energy"] == pytest.approx(-3 / 4, rel=0.03)
    assert 2 * first["kinetic_energy"] == pytest.approx(virial_ratio * 3 / 4, rel=0.03)

    run(CLUSTER, "half", {**settings, "particles.half_mass_radius": 5})
    radii = np.linalg.norm(snapshots("half")[0]["Coordinates"], axis=1)
    assert np.median(radii) == pytest.approx(5, rel=0.03)


def test_a_hernquist_sphere_keeps_its_shape():
    settings = {"particles.model": "hernquist", "particles.count": 4000, "time.end": 2}
    run(CLUSTER, "out", {**settings, "gravity.softening": 0.01, "output.interval": 2})
    first, last = (
        np.percentile(np.linalg.norm(shot["Coordinates"], axis=1), [25, 50, 75])
        for shot in snapshots("out")
    )
    np.testing.assert_allclose(last, first, rtol=0.08)
