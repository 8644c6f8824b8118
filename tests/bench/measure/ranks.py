"""How evenly the tree's work is divided among ranks, and what they send."""

from .cells import Rows, figure, whole
from .lab import CONFIGS, Lab
from .results import Results
from .section import Records, Section

CASES = [(10**6, 2), (10**6, 8), (10**6, 16), (2**24, 16)]


def measure(lab: Lab) -> Records:
    for count, ranks in CASES:
        settings = {"particles.count": lab.size(count, 3000), "gravity.method": "tree"}
        yield f"ranks/{count}/{ranks}", lab.summary(CONFIGS / "million.toml", settings, ranks)


def table(r: Results) -> Rows:
    return [["Particles", "Ranks", "Busiest rank's work over the mean", "MB sent"]] + [
        [
            whole(count),
            str(ranks),
            figure(r.gpu(f"ranks/{count}/{ranks}", "tree.imbalance"), 4),
            figure(r.gpu(f"ranks/{count}/{ranks}", "tree.bytes_sent") / 1e6),
        ]
        for count, ranks in CASES
    ]


SECTIONS = [Section("ranks", "gpu", 80, measure, "untimed")]
TABLES = {"ranks": table}
