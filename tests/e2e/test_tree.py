"""Tree gravity, as a user meets it."""

import numpy as np
import pytest
from support import CONFIGS, diagnostics, results, run, snapshots, summary, the_error

SPHERE = (
    CONFIGS / "plummer.toml",
    {
        "gravity.method": "tree",
        "particles.count": 3000,
        "time.dt": 0.01,
        "time.end": 0.3,
        "output.interval": 0.125,
        "output.fields": "acceleration,potential",
    },
)


def direct_errors(snapshot, softening, count=1000):
    """The relative errors of some accelerations, by NumPy. `softening` is per particle."""
    x, m = snapshot["Coordinates"], snapshot["Masses"]
    softening = np.broadcast_to(softening, m.shape)
    errors = []
    for i in np.random.default_rng(1).choice(len(m), count, replace=False):
        d = x - x[i]
        squares = np.einsum("ij,ij->i", d, d) + np.maximum(softening, softening[i]) ** 2
        exact = (m / (squares * np.sqrt(squares))) @ d
        errors.append(np.linalg.norm(snapshot["Acceleration"][i] - exact) / np.linalg.norm(exact))
    return np.array(errors)


@pytest.mark.parametrize("accuracy", [1e-2, 1e-4])
def test_the_error_is_below_the_accuracy_and_reported_truly(device, accuracy):
    settings = {"gravity.accuracy": accuracy, "gravity.softening": 0.01, "particles.count": 10000}
    done = run(SPHERE, "out", {**settings, **device, "time.end": 0.055})
    report = summary("out")
    p99 = np.percentile(direct_errors(snapshots("out")[-1], 0.01), 99)
    assert p99 < accuracy
    assert report["force_error"]["p99"] == pytest.approx(p99, rel=0.35)
    assert report["method"] == "tree"
    assert report["force_evaluations"] == 7
    assert "a tree of order" in done.stdout


@pytest.mark.parametrize("ranks", [1, 3])
def test_two_galaxies_from_a_published_file(device, data, ranks):
    raw = (data / "particles/galaxy_littleendian.dat").read_bytes()
    counts, masses = np.frombuffer(raw, "<i4", 6, 4), np.frombuffer(raw, "<f8", 6, 28)
    x = np.frombuffer(raw, "<f4", 3 * counts.sum(), 268).reshape(-1, 3)
    np.savetxt("galaxies.txt", np.column_stack([np.repeat(masses, counts), x, 0 * x]))
    with open("galaxies.toml", "w") as config:
        config.write("[particles]\nfile = 'galaxies.txt'\n[time]\ndt = 1\nend = 0\n")
    settings = {"gravity.softening": 0.4, "output.fields": "acceleration", **device}
    if device["run.device"] == "opencl":  # where "auto" sums so few particles directly
        settings["gravity.method"] = "tree"
    run("galaxies.toml", "out", settings, ranks=ranks)
    errors = direct_errors(snapshots("out")[0], 0.4)
    assert summary("out")["method"] == "tree"
    assert np.percentile(errors, 99) < 1e-3
    assert errors.max() < 1e-2


@pytest.mark.parametrize("ranks", [1, 3])
def test_stop_and_resume_gives_the_same_bits(device, ranks):
    run(SPHERE, "whole", device, ranks=ranks)
    for _ in range(2):
        run(SPHERE, "parts", {**device, "run.stop_after": 11}, ranks=ranks, code=76)
    run(SPHERE, "parts", device, ranks=ranks)
    assert summary("whole")["tree"]["checks"] > 2
    assert results("parts") == results("whole")


def test_output_does_not_change_an_orbit():
    run(SPHERE, "few", {"output.interval": 1, "output.diagnostics_steps": 100}, ranks=2)
    run(SPHERE, "many", {"output.interval": 0.033}, ranks=2)
    assert np.array_equal(snapshots("few")[-1]["Velocities"], snapshots("many")[-1]["Velocities"])


def test_a_resume_may_change_the_ranks_and_the_accuracy():
    run(SPHERE, "out", {"run.stop_after": 5}, ranks=3, code=76)
    done = run(SPHERE, "out", {"gravity.accuracy": 1e-6}, ranks=2)
    run(SPHERE, "exact", {"gravity.method": "direct"})
    assert "gravity.accuracy was 0.001 and is now 1e-06" in done.stdout + done.stderr
    assert summary("out")["force_error"]["p99"] < 1e-6
    last, exact = snapshots("out")[-1], snapshots("exact")[-1]
    assert np.array_equal(last["ParticleIDs"], exact["ParticleIDs"])
    assert np.median(np.abs(last["Coordinates"] - exact["Coordinates"])) < 1e-5
    assert np.abs(diagnostics("out")["energy_error"]).max() < 1e-4


def test_the_resolved_config_leaves_the_precision_open():
    run(SPHERE, "out")
    run("out/resolved.toml", "out", {"time.end": 0.35, "gravity.precision": "double"})
    assert summary("out")["tree"]["precision"] == "double"


def test_an_explosion_stays_accurate_at_every_step():
    x = np.random.default_rng(2).normal(scale=0.003, size=(10000, 3))
    np.savetxt("ball.txt", np.column_stack([np.full(len(x), 1e-4), x, 500 * x]))
    with open("ball.toml", "w") as config:
        config.write("[particles]\nfile = 'ball.txt'\n[time]\ndt = 0.002\nend = 0.012\n")
    settings = {"gravity.method": "tree", "gravity.softening": 0.01, "gravity.G": 1e-3}
    run("ball.toml", "out", {**settings, "output.interval": 0.002, "output.fields": "acceleration"})
    for snapshot in snapshots("out"):
        snapshot["Masses"] *= 1e-3
        assert np.percentile(direct_errors(snapshot, 0.01), 99) < 1e-3


@pytest.mark.parametrize(
    ("settings", "method"),
    [
        ({"particles.count": 2000}, "direct"),
        ({}, "tree"),
        ({"gravity.accuracy": 1e-6}, "direct"),
        ({"gravity.kernel": "additive"}, "direct"),
    ],
)
def test_auto_goes_by_size_and_accuracy_and_says_which(settings, method):
    base = {"gravity.method": "auto", "run.device": "cpu", "particles.count": 20000, "time.end": 0}
    done = run(SPHERE, "out", {**base, **settings})
    assert summary("out")["method"] == method
    assert method in next(line for line in done.stdout.splitlines() if "picks" in line)


def test_auto_keeps_its_method_on_a_resume_but_a_named_one_cannot_change():
    base = {"gravity.method": "auto", "run.device": "cpu", "particles.count": 20000}
    run(SPHERE, "out", {**base, "time.end": 0.01})
    run(SPHERE, "out", {**base, "time.end": 0.02, "gravity.accuracy": 1e-5})
    assert summary("out")["method"] == "tree"
    done = run(SPHERE, "out", {**base, "gravity.method": "direct"}, code=2)
    assert "gravity.method" in the_error(done)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_collision_with_no_softening_names_both_particles(device, ranks):
    with open("pair.txt", "w") as table:
        table.write("1e-30 -1 0 0 1 0 0\n1e-30 1 0 0 -1 0 0\n")
    with open("pair.toml", "w") as config:
        config.write("[particles]\nfile = 'pair.txt'\n[time]\ndt = 0.25\nend = 2\n")
    settings = {"gravity.method": "tree", "gravity.softening": 0, **device}
    done = run("pair.toml", "out", settings, ranks=ranks, code=1)
    assert "particles 1 and 2 are at the same place" in the_error(done)
