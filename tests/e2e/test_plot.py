"""sparsec-plot: its numbers against independent answers, and the command as users meet it."""

import base64
import io
import os
import shutil
import subprocess
import sys
from argparse import Namespace
from html.parser import HTMLParser
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image
from support import (
    CLUSTER,
    CONFIGS,
    ENDLESS,
    ROOT,
    contents,
    diagnostics,
    run,
    run_args,
    snapshots,
    started,
    the_error,
    wait_until,
)

sys.path.insert(0, str(ROOT / "scripts"))
from sparsec_plot import conservation, density, orbits, projection, radii, slices, style, text
from sparsec_plot import snapshots as reading
from sparsec_plot.framing import Frame
from sparsec_plot.run import Moment, load_runs
from sparsec_plot.units import units_of

SCRIPT = ROOT / "scripts/plot.py"
DEFAULTS = Namespace(axis=None, centre=None, width=None, slice=None)
SMALL_CUBE = (CONFIGS / "poisson.toml", {"matrix.grid": [7, 6, 5]})
HOSTILE = os.fsdecode(b'_<script>$\\frac$ & "\xff\n\xe6\x98\x9f')


def plot(*args, code=0, launcher=(sys.executable, SCRIPT), env=None):
    done = subprocess.run([*launcher, *args], capture_output=True, text=True, env=env, check=False)
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr and "Warning" not in done.stderr, done.stderr
    return done


def names_in(folder):
    return {path.name for path in Path(folder).iterdir()}


def load(folder):
    (loaded,) = load_runs([Path(folder)])
    return loaded, reading.species_of(loaded) if loaded.is_nbody else None


def projector_of(folder, **options):
    loaded, species = load(folder)
    frame = density.frame_for([(loaded.moments, species)], Namespace(**vars(DEFAULTS) | options))
    return density.Projector(species, loaded.moments, frame, units_of(loaded))


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(Path(folder, "report.html").read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data + " "


def test_a_plummer_sphere_has_its_analytic_surface_density_and_radii(monkeypatch):
    sphere = {"particles.count": 100_000, "particles.scale_radius": 1, "gravity.method": "tree"}
    run(CONFIGS / "plummer.toml", "out", {**sphere, "time.end": 0})
    monkeypatch.setattr(reading, "CHUNK", 30_001)
    projector = projector_of("out", width=8, centre=(0, 0))
    image = projector.image(projector.moments[0])
    places = (np.arange(len(image)) + 0.5) * 8 / len(image) - 4
    radius = np.hypot(*np.meshgrid(places, places))
    ratio = image * np.pi * (1 + radius**2) ** 2
    for inner, outer in [(0, 0.4), (0.4, 1), (1, 2), (2, 4)]:
        assert ratio[(radius >= inner) & (radius < outer)].mean() == pytest.approx(1, abs=0.04)

    found = radii.radii_of(load("out")[0])["all particles"].by_percent
    for percent in (10, 50, 90):
        expected = ((percent / 100) ** (-2 / 3) - 1) ** -0.5
        assert found[str(percent)][0] == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize(("axis", "seen"), [(0, [1, 2]), (1, [0, 2]), (2, [0, 1])])
def test_smoothing_keeps_the_mass_and_its_centre(axis, seen):
    chance = np.random.default_rng(axis)
    positions = chance.normal([1, -2, 3], 0.8, (5000, 3))
    masses = chance.uniform(0, 2, 5000)
    escaper = np.full((1, 3), 1e300), np.ones(1)
    image = projection.surface_density([(positions, masses), escaper], Frame(axis, (0, 0), 20))
    assert image.sum() * (20 / len(image)) ** 2 == pytest.approx(masses.sum(), rel=1e-9)
    places = (np.arange(len(image)) + 0.5) * 20 / len(image) - 10
    centre = [np.average(places, weights=image.sum(axis=other)) for other in (0, 1)]
    assert centre == pytest.approx(np.average(positions, 0, masses)[seen], abs=1e-3)


def test_a_point_mass_stays_a_point():
    positions = np.random.default_rng(1).uniform(-1, 1, (200, 3))
    masses = np.r_[1, np.full(199, 1e-8)]
    image = projection.surface_density([(positions, masses)], Frame(2, (0, 0), 3))
    assert np.sort(image, axis=None)[-25:].sum() > 0.99 * image.sum()


def test_snapshots_from_before_a_type_was_added_are_left_out():
    Path("two.txt").write_text("m x y vx vy type\n1 -1 0 0 0.4 1\n1 1 0 0 -0.4 2\n")
    Path("two.toml").write_text('[particles]\nfile = "two.txt"\n[time]\ndt = 0.5\nend = 1\n')
    run("two.toml", "out", {"output.types": [1], "gravity.softening": 0})
    run("two.toml", "out", {"time.end": 2, "gravity.softening": 0})
    loaded, species = load("out")
    assert [moment.time for moment in loaded.moments] == [2] and len(loaded.notes) == 1
    assert [each.type for each in species] == [1, 2]


def test_escapers_do_not_widen_the_frame():
    run(CLUSTER, "out", {"time.end": 0})
    before = projector_of("out").frame.width
    with h5py.File("out/snapshot_0000.hdf5", "r+") as file:
        file["PartType1/Coordinates"][:20] *= 1e9
    assert projector_of("out").frame.width < 1.5 * before


def test_parts_are_told_apart_and_weighed_in_physical_units():
    Path("two.toml").write_text(
        '[units]\nlength = "10 pc"\nvelocity = "km/s"\nmass = "1e3 Msun"\n'
        '[[particles]]\nname = "_a"\nmodel = "uniform-sphere"\ncount = 200\nmass = 3\n'
        '[[particles]]\nname = "b +"\nmodel = "uniform-sphere"\ncount = 100\ntracer = true\n'
        '[gravity]\nsoftening = 0.1\n[time]\ndt = "1 Myr"\nend = "4 Myr"\n'
    )
    run("two.toml", "out")
    whole = projector_of("out", width=8)
    pixel_in_parsecs = 80 / projection.PIXELS
    assert whole.unit.name == "M☉ / pc²" and whole.stamp(whole.moments[-1]) == "t = 4 Myr"
    assert whole.image(whole.moments[0]).sum() * pixel_in_parsecs**2 == pytest.approx(3000)
    loaded, _ = load("out")
    selection = reading.select(loaded, None, ["b +"])
    tracers = density.Projector(selection, whole.moments, whole.frame, whole.units)
    assert tracers.image(whole.moments[0]).sum() * pixel_in_parsecs**2 == pytest.approx(100)
    found = radii.radii_of(loaded)["_a"].by_percent["50"]
    np.testing.assert_array_equal(found, diagnostics("out")["_a_r50"])
    assert "it has _a of type 1, b + of type 1" in the_error(plot("out", "--parts=a", code=2))
    assert not Path("out/plots").exists()


def test_interpolated_orbits_follow_the_true_ones_or_are_left_out():
    eight = (CONFIGS / "figure-eight.toml", {"time.end": 1.0})
    run(eight, "coarse", {"output.interval": 0.25})
    run(eight, "fine", {"output.interval": 0.25 / (orbits.POINTS_PER_ARC - 1)})
    found = orbits.read_orbits(*load("coarse"), DEFAULTS)
    arcs = orbits.arcs(np.arange(5) * 0.25, found.positions[:, 0], found.velocities[:, 0])
    truth = [snapshot["Coordinates"][0] for snapshot in snapshots("fine")]
    np.testing.assert_allclose(arcs[:, :-1].reshape(-1, 3), truth[:-1], atol=2e-3)

    times = np.arange(9) * 6.5  # each a little more than a turn
    circle = np.column_stack([np.cos(times), np.sin(times), 0 * times])
    assert np.isnan(orbits.arcs(times, circle, np.cross([0, 0, 1], circle))).all()


def test_the_drift_of_momentum_is_relative_to_the_sum_of_its_sizes():
    run(CLUSTER, "out", {"gravity.method": "tree", "gravity.precision": "single"})
    rows, ends = diagnostics("out"), snapshots("out")[::4]
    scale = max(end["Masses"] @ np.linalg.norm(end["Velocities"], axis=1) for end in ends)
    change = np.linalg.norm([np.diff(rows[f"momentum_{axis}"][[0, -1]]) for axis in "xyz"])
    errors = conservation.errors_of(load("out")[0])
    assert change > 0
    assert errors["Momentum", "|ΔP| / Σ m |v|"][-1] == pytest.approx(
        change / scale, rel=1e-9, abs=0
    )


def test_a_slice_has_the_points_of_its_plane():
    z, y, x, unknown, column = np.indices((3, 4, 5, 3, 2))
    values = x + 10 * y + 100 * z + 1000 * unknown + 1j * column
    with h5py.File("x.hdf5", "w") as file:
        file["x"] = values.reshape(-1, 2)
    for axis, expected in enumerate([values[:, :, 2], values[:, 2], values[2]]):
        plane = slices.Cut([5, 4, 3], axis, 2).read(Moment(Path("x.hdf5"), 0, 0))
        np.testing.assert_array_equal(plane[1, 2], expected[..., 2, 1])


def test_a_slice_of_the_heat_equation_starts_as_the_sine_mode():
    run(CONFIGS / "heat.toml", "out", {"matrix.grid": [9, 6, 5], "time.end": 2})
    loaded, _ = load("out")
    plane = slices.cut_of(loaded, DEFAULTS).read(loaded.moments[0])[0, 0]
    expected = np.outer(np.sin(np.pi * np.arange(1, 7) / 7), np.sin(np.pi * np.arange(1, 10) / 10))
    np.testing.assert_allclose(plane, expected)
    plot("out")
    assert {"state_0000.png", "state_0001.png", "animation.gif", "steps.png"} < names_in(
        "out/plots"
    )


def test_a_report_holds_all_it_needs_and_old_pictures_go():
    run(CLUSTER, "out")
    plot("out", "--frames=0-4:2")
    frames = {f"density_000{number}.png" for number in (0, 2, 4)}
    others = {"animation.gif", "overview.png", "conservation.png", "radii.png", "timing.png"}
    assert names_in("out/plots") == frames | others | {"report.html"}
    with Image.open("out/plots/animation.gif") as animation:
        assert animation.n_frames == 3
    page = Page("out/plots")
    assert all(link.startswith("data:") for link in page.links) and page.tags.count("img") == 7
    for link in page.links[1:]:
        Image.open(io.BytesIO(base64.b64decode(link.split(",")[1]))).load()
    assert "particles.count 301" in page.text

    assert "already complete" in run(CLUSTER, "out").stdout
    before = contents("out/plots")
    run(CLUSTER, "out", {"time.end": 0.5})
    assert contents("out/plots") == before
    run(SMALL_CUBE, "out", {"solver.max_iterations": 2}, "--fresh", code=3)
    assert contents("out/previous-1/plots") == before and not Path("out/plots").exists()

    shutil.copytree("out/previous-1/plots", "mine")
    shutil.copy("mine/overview.png", "mine/for the paper.png")
    plot("out", "-o", "mine")
    drawn = {"residual.png", "solution.png", "sparsity.png", "timing.png", "report.html"}
    assert names_in("mine") == drawn | {"for the paper.png"}
    assert "not converged" in Page("mine").text


def test_a_run_that_is_going_is_drawn_as_far_as_it_has_come():
    with started(*run_args((CONFIGS / "figure-eight.toml", ENDLESS), "out")):
        wait_until(lambda: contents("out", "*.csv").get("diagnostics.csv", b"").count(b"\n") > 5)
    whole_rows = Path("out/diagnostics.csv").read_text().splitlines()[:5]
    Path("out/diagnostics.csv").write_text("\n".join([*whole_rows, "4,0.002,1.2"]))
    Path("out/snapshot_0001.hdf5.partial").write_text("half")
    Path("out/snapshot_0002.hdf5").write_text("damaged")
    with h5py.File("out/snapshot_0000.hdf5", "r+"):  # which locks it
        assert "snapshot_0002.hdf5 cannot be read" in plot("out").stderr
    assert {"orbits_0000.png", "conservation.png"} < names_in("out/plots")
    page = Page("out/plots")
    assert "running" in page.text and "Steps 3 Time reached 0.0015" in page.text


def test_a_comparison_shows_what_differs_and_escapes_names():
    run(SMALL_CUBE, "first", ranks=2)
    run(SMALL_CUBE, "second", {"solver.method": "minres", "run.stop_after": 2}, code=76)
    Path("second").rename(HOSTILE)
    assert "there is no solution yet" in plot("first", HOSTILE).stderr
    page = Page("first/plots/comparison")
    assert page.tags.count("script") == 1 and '_<script>$\\frac$ & "\\xff\\n星' in page.text
    differing = page.text.split("Settings that differ")[1].split("All settings")[0]
    assert 'solver.method "cg" "minres"' in differing and "matrix.grid" not in differing
    assert {"sparsity-1.png", "sparsity-2.png"} < names_in("first/plots/comparison")


def test_a_legend_takes_any_name_literally():
    _, (axes,) = style.panels(1, (2, 2))
    axes.plot([], label=text.for_figure(HOSTILE))
    (entry,) = axes.legend().get_texts()
    assert entry.get_text()[1:] == '_<script>\\$\\frac\\$ & "\\xff\\n\\u661f'


def test_wrong_folders_are_refused_and_strangers_are_left_alone():
    run(SMALL_CUBE, "runs/cube")
    assert "did you mean runs/cube?" in the_error(plot("runs", code=2))
    assert "absent does not exist" in the_error(plot("runs/cube", "absent", code=2))
    assert "from 1 to 7" in the_error(plot("runs/cube", "--axis=x", "--slice=8", code=2))
    Path("report.html").write_text("mine")
    assert "is not from sparsec-plot" in the_error(plot("runs/cube", "-o", ".", code=2))
    assert contents(".") == {"report.html": b"mine"}


@pytest.fixture
def checkout():
    """A copy of the scripts, under which only a Python that is given LIBRARIES has them."""
    shutil.copytree(ROOT / "scripts", "scripts")
    script = Path("scripts/plot.py")
    needy = "import os; os.environ['LIBRARIES']\nimport h5py,"
    script.write_text(script.read_text().replace("import h5py,", needy))
    Path("python3").write_text(f'#!/bin/sh\nLIBRARIES=1 exec "{sys.executable}" "$@"\n')
    Path("python3").chmod(0o755)
    Path("sparsec-plot").symlink_to(script)
    return {"launcher": (sys.executable, "sparsec-plot"), "env": {"PATH": "/usr/bin:/bin"}}


def test_a_python_without_the_libraries_hands_over_to_one_that_has_them(checkout):
    Path("scripts/install-deps.sh").unlink()
    assert "--width" in plot("--help", **checkout).stdout
    assert "pip install h5py matplotlib" in plot("absent", code=1, **checkout).stderr
    checkout["env"]["SPARSEC_PYTHON"] = "./python3"
    assert "absent does not exist" in plot("absent", code=2, **checkout).stderr


def test_a_checkout_installs_the_libraries(checkout):
    Path("scripts/install-deps.sh").write_text(
        '#!/bin/sh\nmkdir -p ".conda/python-$1/bin" && cp python3 ".conda/python-$1/bin"\n'
    )
    assert "absent does not exist" in plot("absent", code=2, **checkout).stderr
    assert names_in(".conda") == {"python-plot"}
