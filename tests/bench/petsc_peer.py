"""PETSc as a peer, through petsc4py. Each command prints JSON.

petsc_peer.py speed SIDE                the seconds of a product and of a Jacobi-CG iteration
petsc_peer.py default FILE.h5           a solve with no options
petsc_peer.py multigrid FOLDER OPTIONS  CG on FOLDER/a.petsc, with xyz.txt's rigid modes if present
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from petsc4py import PETSc

# SciPy and h5py are imported where they are used, to keep them out of multigrid's peak of memory.

PRODUCTS, ITERATIONS = 128, 120  # as in the benchmarks


def to_petsc(matrix: Any) -> Any:
    starts, columns = (array.astype(PETSc.IntType) for array in (matrix.indptr, matrix.indices))
    return PETSc.Mat().createAIJ(size=matrix.shape, csr=(starts, columns, matrix.data))


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def solver_for(matrix: Any, options: str) -> Any:
    PETSc.Options().insertString(options)
    solver = PETSc.KSP().create()
    solver.setOperators(matrix)
    solver.setFromOptions()
    return solver


def speed(side: int) -> dict[str, object]:
    import scipy.sparse

    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    matrix = to_petsc(scipy.sparse.kronsum(scipy.sparse.kronsum(line, line), line).tocsr())
    x, b = matrix.createVecs()
    b.set(1)
    solver = solver_for(
        matrix, f"-ksp_type cg -pc_type jacobi -ksp_rtol 0 -ksp_max_it {ITERATIONS}"
    )
    solver.solve(b, x)  # to warm up
    return {
        "product": seconds_of(lambda: [matrix.mult(b, x) for _ in range(PRODUCTS)]) / PRODUCTS,
        "iteration": seconds_of(lambda: solver.solve(b, x)) / solver.getIterationNumber(),
        "version": ".".join(map(str, PETSc.Sys.getVersion())),
    }


def default_solve(path: str) -> dict[str, object]:
    """GMRES(30) with ILU(0), to 1e-8 by its own count; then the true residual."""
    import h5py
    import scipy.sparse

    with h5py.File(path) as file:
        arrays = tuple(file[name][...] for name in ("data", "indices", "indptr"))
        matrix = scipy.sparse.csr_matrix(arrays, shape=file["shape"][...])
        sides = file["b"][...] if "b" in file else np.ones((matrix.shape[0], 1))

    solver = solver_for(to_petsc(matrix), "-ksp_rtol 1e-8")
    x, b = solver.getOperators()[0].createVecs()
    seconds, iterations, worst = 0.0, 0, 0.0
    for side in sides.T:
        b.array[:] = side
        try:
            seconds += seconds_of(lambda: solver.solve(b, x))
        except PETSc.Error:
            return {"failure": "no diagonal"}
        if solver.getIterationNumber() == 0 and solver.getConvergedReason() < 0:
            return {"failure": "zero pivot"}
        iterations = max(iterations, solver.getIterationNumber())
        worst = max(worst, float(np.linalg.norm(side - matrix @ x.array) / np.linalg.norm(side)))
    return {"failure": "", "iterations": iterations, "seconds": seconds, "residual": worst}


def multigrid_solve(folder: Path, options: str) -> dict[str, object]:
    matrix = PETSc.Mat().create()
    nodes = np.loadtxt(folder / "xyz.txt") if (folder / "xyz.txt").exists() else None
    if nodes is not None:
        matrix.setBlockSize(3)
    matrix.load(PETSc.Viewer().createBinary(str(folder / "a.petsc")))
    matrix.setOption(PETSc.Mat.Option.SPD, True)
    if nodes is not None:
        points = PETSc.Vec().createWithArray(nodes.ravel(), bsize=3)
        matrix.setNearNullSpace(PETSc.NullSpace().createRigidBody(points))
    x, b = matrix.createVecs()
    b.set(1)
    common = "-ksp_type cg -ksp_norm_type unpreconditioned -ksp_rtol 1e-8 -ksp_max_it 2000"
    solver = solver_for(matrix, f"{common} {options}")
    return {
        "seconds": {
            "setup": seconds_of(solver.setUp),
            "solve": seconds_of(lambda: solver.solve(b, x)),
        },
        "iterations": solver.getIterationNumber(),
        "residual": (b - matrix * x).norm() / b.norm(),
    }


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["speed", length]:
            print(json.dumps(speed(int(length))))
        case ["default", converted]:
            print(json.dumps(default_solve(converted)))
        case ["multigrid", place, words]:
            print(json.dumps(multigrid_solve(Path(place), words)))
        case _:
            sys.exit(__doc__)
