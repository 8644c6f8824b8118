"""Multigrid on the problems that it is meant for, and on some that it is not."""

import re

import h5py
import numpy as np
import pytest
import scipy.sparse as sp
from solving import laplacian, residuals, solve
from support import CONFIGS, results, run, solution, summary

SIDE = 28
CHAIN = 300000  # points on a line, whose condition number is beyond single precision
AMG = "--preconditioner=amg"


def cube(along_x=1.0, line=None, side=SIDE):
    line = laplacian(side) if line is None else line
    return sp.kronsum(sp.kronsum(along_x * line, line), line, format="csr")


def floating(conductivity):
    """Insulated walls, and harmonic means on the faces."""
    faces = sp.triu(cube(), 1).tocoo()
    faces.data = 2 / (1 / conductivity[faces.row] + 1 / conductivity[faces.col])
    faces = faces + faces.T
    return sp.diags(faces @ np.ones(SIDE**3)) - faces


def islands(contrast):
    is_inside = (np.indices((SIDE,) * 3) // 4 % 2 == 1).all(axis=0).ravel()
    return floating(np.where(is_inside, contrast, 1.0)) + sp.diags(cube() @ np.ones(SIDE**3))


def with_walls(kind):
    """The outermost points set their own values, and stay in the matrix."""
    matrix = 2e11 * floating(np.ones(SIDE**3))
    is_wall = cube() @ np.ones(SIDE**3) > 0
    inner, walls = sp.diags(1.0 * ~is_wall), sp.diags(1.0 * is_wall)
    return {
        "rows": inner @ matrix + walls,
        "rows and columns": inner @ matrix @ inner + walls,
        "penalty": matrix + 1e30 * walls,
    }[kind]


def shuffled():
    order = np.random.default_rng(1).permutation(SIDE**3)
    return cube()[order][:, order]


def with_hub():
    """One more unknown, tied to all others."""
    ties = sp.csr_matrix(np.full((1, SIDE**3), -1e-3))
    return sp.bmat([[cube() + 1e-3 * sp.identity(SIDE**3), ties.T], [ties, [[1e-3 * SIDE**3]]]])


def stretched(side=100):
    """Bilinear elements, with an anisotropy of 1000."""
    mass = sp.diags([1.0, 4, 1], [-1, 0, 1], (side, side))
    return 1000 * sp.kron(mass, laplacian(side)) + sp.kron(laplacian(side), mass)


def upwind(peclet):
    return cube(line=laplacian(SIDE) + peclet * sp.diags([-1.0, 1.0], [-1, 0], (SIDE, SIDE)))


def store(matrix, b=None):
    matrix = sp.csr_matrix(matrix)
    if b is None:
        b = matrix @ (1 + np.random.default_rng(2).random((matrix.shape[0], 1)))
    with h5py.File("a.h5", "w") as file:
        for name in ("data", "indices", "indptr", "shape"):
            file[name] = getattr(matrix, name)
        file["b"] = b
    return b


def solve_well(matrix, *flags, b=None, rtol=1e-8, **options):
    b = store(matrix, b)
    report, x, log = solve("a.h5", f"--rtol={rtol}", *flags, **options)
    assert max(residuals(matrix, x, b)) <= rtol
    return report, log


def as_flags(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def levels(log):
    return [line.strip() for line in log.splitlines() if line.startswith("  ")]


PROBLEMS = {
    "poisson": (cube, 11),
    "negative": (lambda: -cube(), 11),
    "anisotropy": (lambda: cube(1000.0), 14),
    "stretched elements": (stretched, 22),
    "jumps": (lambda: islands(1e4), 16),
    "shuffled": (shuffled, 11),
    "neumann": (lambda: floating(np.ones(SIDE**3)), 12),
    "wall rows": (lambda: with_walls("rows"), 14),
    "wall rows and columns": (lambda: with_walls("rows and columns"), 11),
    "penalty walls": (lambda: with_walls("penalty"), 12),
    "hub": (with_hub, 14),
    "convection": (lambda: upwind(1), 12),
    "strong convection": (lambda: upwind(100), 20),
    "complex shift": (lambda: cube() + 0.05j * sp.identity(SIDE**3), 12),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_it_takes_few_iterations(name, device):
    build, most = PROBLEMS[name]
    report, log = solve_well(build(), AMG, *as_flags(device))
    assert report["iterations"] <= most
    assert "going on" not in log
    assert 1 < float(re.search(r"operator complexity (\S+)", log)[1]) < 2


@pytest.mark.parametrize("name", ["poisson", "shuffled", "neumann", "convection"])
def test_ranks_change_neither_the_aggregates_nor_the_iterations(name, device):
    flags = [AMG, *as_flags(device), "--set=matrix.partition=rows"]
    alone, alone_log = solve_well(PROBLEMS[name][0](), *flags)
    split, split_log = solve_well(PROBLEMS[name][0](), *flags, ranks=3)
    assert abs(split["iterations"] - alone["iterations"]) <= 1
    assert levels(split_log)[0].endswith("on 3 ranks")
    assert levels(split_log)[1] == levels(alone_log)[1] + ", on 1 rank"


def test_iterations_hardly_grow_with_the_grid():
    counts = []
    for side in (16, 64):
        run(
            CONFIGS / "poisson.toml",
            f"out{side}",
            {"matrix.grid": [side] * 3, "solver.preconditioner": "amg"},
        )
        counts.append(summary(f"out{side}")["iterations"])
    assert counts[1] <= 1.4 * counts[0]


def test_rigid_body_modes_speed_up_a_slender_beam(device):
    """Only one end is held, so it bends far more easily than it stretches."""
    beam = {"matrix.grid": [12, 12, 12], "solver.preconditioner": "amg", **device}
    run(CONFIGS / "elasticity.toml", "cube", beam, ranks=2)
    assert summary("cube")["iterations"] <= 14
    assert np.allclose(solution("cube/solution.hdf5"), 1, atol=1e-6)

    points = np.indices((60, 4, 4)).reshape(3, -1).T * 1.0
    pairs = np.argwhere(np.triu(np.linalg.norm(points[:, None] - points, axis=2) < 1.8, 1))
    axes = points[pairs[:, 1]] - points[pairs[:, 0]]
    columns = (3 * pairs[:, :, None] + np.arange(3)).ravel()
    bars = sp.csr_matrix((np.hstack([-axes, axes]).ravel(), columns, 6 * np.arange(len(pairs) + 1)))
    truss = bars.T @ bars + sp.diags(np.repeat(points[:, 0] == 0, 3) * 1.0)
    np.savetxt("xyz.txt", points)
    flags = [AMG, *as_flags(device)]
    load = {"b": np.ones((truss.shape[0], 1)), "rtol": 1e-6}
    blind, _ = solve_well(truss, *flags, "--set=matrix.block_size=3", **load)
    informed, _ = solve_well(truss, *flags, "--set=matrix.coordinates=xyz.txt", **load)
    assert informed["iterations"] < blind["iterations"] / 2


def test_a_contrast_beyond_single_precision_gets_a_cycle_in_double(device):
    report, log = solve_well(
        islands(1e9), AMG, *as_flags(device), b=np.ones((SIDE**3, 1)), rtol=1e-4
    )
    assert "too many digits in single precision" in log
    assert "levels in double precision" in log
    assert report["iterations"] <= 12


def test_a_cycle_that_stalls_in_single_precision_goes_on_in_double(device):
    flags = [AMG, *as_flags(device)]
    load = {"b": np.ones((CHAIN, 1)), "rtol": 1e-4}
    report, log = solve_well(laplacian(CHAIN), *flags, **load)
    assert "going on in double" in log
    direct, log = solve_well(laplacian(CHAIN), *flags, "--set=solver.amg.precision=double", **load)
    assert "single" not in log
    assert direct["iterations"] < report["iterations"]


def test_coarsening_that_stalls_says_so_and_converges():
    """Each unknown leans on one with only a diagonal entry, so none has a partner to join."""
    eye = sp.identity(1000)
    matrix = sp.bmat([[sp.identity(9000), sp.vstack([-0.9 * eye] * 9)], [None, eye]])
    _, log = solve_well(matrix, AMG)
    assert "coarsening stalled at 10,000 rows" in log


@pytest.mark.parametrize(
    ("sides", "precision", "most"),
    [((6, 6), "auto", 3), ((17, 17), "auto", 3), ((43, 43), "auto", 14), ((3000, 8), "double", 20)],
)
def test_the_coarsest_level_of_a_singular_system_is_grounded(sides, precision, most):
    lines = [laplacian(n) - sp.diags(laplacian(n) @ np.ones(n)) for n in sides]
    b = np.random.default_rng(3).random((np.prod(sides), 1))
    flags = [AMG, f"--set=solver.amg.precision={precision}"]
    report, log = solve_well(sp.kronsum(*lines), *flags, b=b - b.mean())
    assert report["iterations"] <= most
    assert "going on" not in log


def test_a_matrix_that_gives_no_hold_or_has_unusable_blocks_earns_a_note():
    _, log = solve_well(abs(cube()), AMG)
    assert "coarsening stalled at 21,952 rows" in log
    _, log = solve_well(cube(), AMG, "--set=matrix.block_size=3")
    assert "blocks of 3 are ignored" in log


def test_a_dominant_diagonal_needs_no_coarse_level():
    report, log = solve_well(cube() + 100 * sp.identity(SIDE**3), AMG)
    assert "1 level" in log
    assert "stalled" not in log
    assert report["iterations"] <= 10


def test_fewer_rows_than_ranks_and_several_right_hand_sides():
    report, _ = solve_well(laplacian(3), AMG, b=np.eye(3), ranks=4)
    assert report["iterations"] <= 2


def test_settings_act(device):
    def iterations(*settings):
        flags = [f"--set={setting}" for setting in settings]
        return solve_well(cube(1000.0), AMG, *flags, *as_flags(device), rtol=1e-5)[0]["iterations"]

    usual = iterations()
    assert iterations("solver.amg.degree=5") < usual < iterations("solver.amg.degree=1")
    assert iterations("solver.amg.strength=0") > 2 * usual
    assert iterations("matrix.precision=single") <= usual + 1


def test_auto_takes_it_for_a_fine_grid_but_not_for_a_strong_diagonal():
    sheet = sp.kronsum(laplacian(160), laplacian(160))
    report, _ = solve_well(sheet)
    assert (report["method"], report["preconditioner"]) == ("cg", "amg")
    assert solve_well(sp.block_diag([-sheet, sp.identity(9)]))[0]["preconditioner"] == "amg"
    assert solve_well(sheet + sp.identity(160**2))[0]["preconditioner"] == "jacobi"


def test_auto_leaves_it_for_an_indefinite_matrix():
    report, _ = solve_well(sp.kronsum(laplacian(150), laplacian(150)) - 0.02 * sp.identity(150**2))
    assert "takes cg with amg; that found the matrix indefinite" in report["auto"]


@pytest.mark.parametrize(("in_double", "ranks"), [(False, 1), (False, 2), (True, 1)])
def test_a_resumed_solve_rebuilds_the_same_hierarchy(in_double, ranks, device):
    matrix = laplacian(CHAIN) if in_double else islands(1e4)
    store(matrix, np.ones((matrix.shape[0], 1)))
    with open("run.toml", "w") as config:
        config.write('matrix.file = "a.h5"\n[solver]\npreconditioner = "amg"\nrtol = 1e-4\n')
    run("run.toml", "whole", device, ranks=ranks)
    stop = {**device, "run.stop_after": summary("whole")["iterations"] - 3}
    run("run.toml", "parts", stop, ranks=ranks, code=76)
    run("run.toml", "parts", device, ranks=ranks)
    assert results("parts") == results("whole")


def test_time_steps_share_one_hierarchy(device):
    settings = {"matrix.grid": [SIDE] * 3, "matrix.rhs": "ones", "time.dt": 30, **device}
    for name in ("amg", "jacobi"):
        done = run(CONFIGS / "heat.toml", name, {**settings, "solver.preconditioner": name})
        assert done.stdout.count("operator complexity") == (name == "amg")
    assert summary("amg")["preconditioner_setups"] == 1
    assert summary("amg")["iterations"] < summary("jacobi")["iterations"] / 3
    assert np.allclose(
        solution("amg/state_0004.hdf5"), solution("jacobi/state_0004.hdf5"), rtol=1e-6
    )
