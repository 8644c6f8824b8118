#!/usr/bin/env python3
"""Times jz-fmm on the particles of a snapshot, over a range of its settings.

Usage: compare_jzfmm.py SNAPSHOT
It needs: pip install h5py "jax[cuda13]" "jzfmm[cuda13]" "jztree[cuda13]==1.1.0"

The timing covers its sort, tree and forces, on particles that are already in its own order.
"""

import sys
import time

import h5py
import jax
import jax.numpy as jnp
import numpy as np
from jzfmm.config import FMMConfig, OpeningByAngle, PlummerKernel
from jzfmm.fmm import fast_multipole_method
from jztree.data import PosMass

SAMPLE = 4096
SETTINGS = [
    (6, 0.6),
    (6, 0.5),
    (5, 0.4),
    (5, 0.8),
    (5, 0.7),
    (4, 0.6),
    (6, 0.8),
    (6, 0.9),
    (4, 0.9),
    (5, 1.0),
    (4, 0.8),
    (3, 0.7),
]


def exact_accelerations(particles: PosMass, sample: np.ndarray, softening: float) -> np.ndarray:
    with jax.enable_x64(True):
        x, m = particles.pos.astype(jnp.float64), particles.mass.astype(jnp.float64)

        def pull(target: jax.Array) -> jax.Array:
            d = x - target
            return jnp.sum((m * jax.lax.rsqrt((d * d).sum(1) + softening**2) ** 3)[:, None] * d, 0)

        return np.asarray(jax.lax.map(pull, x[sample]))


def main() -> None:
    with h5py.File(sys.argv[1], "r") as file:
        softening = float(file["Header"].attrs["Softening"])
        particles = PosMass(
            pos=jnp.asarray(file["PartType1/Coordinates"][...], jnp.float32),
            mass=jnp.asarray(file["PartType1/Masses"][...], jnp.float32),
        )
    particles = fast_multipole_method.jit(particles, FMMConfig(), result="partz")
    sample = np.random.default_rng(1).choice(len(particles.pos), SAMPLE, replace=False)
    exact = exact_accelerations(particles, sample, softening)

    for order, angle in SETTINGS:
        config = FMMConfig(
            kernel=PlummerKernel(softening),
            p=order,
            opening=OpeningByAngle(angle),
            alloc_fac_ilist=64 * max(1.0, (0.8 / angle) ** 3),
        )
        seconds = []
        for _ in range(4):
            start = time.perf_counter()
            field = jax.block_until_ready(
                fast_multipole_method.jit(particles, config, result="locz")
            )
            seconds.append(time.perf_counter() - start)
        errors = np.linalg.norm(np.asarray(field.force()[sample]) - exact, axis=1)
        p99 = np.percentile(errors / np.linalg.norm(exact, axis=1), 99)
        print(
            f"order {order}, angle {angle}: {1e3 * min(seconds):.1f} ms, p99 {p99:.2e}", flush=True
        )


if __name__ == "__main__":
    main()
