"""scripts/measure.sh, from a section's raw results to the tables of the performance page."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import BUILD, ROOT

sys.path.append(str(ROOT / "tests/bench"))
from measure.topics import TOPICS  # noqa: E402

PAGE = ROOT / "docs/performance.md"
MACHINE = {
    "node": "gpu",
    "commit": "abc1234",
    "system": "Linux",
    "cpu": "Xeon",
    "cores": 16,
    "gpu": "NVIDIA A100-SXM4-80GB",
    "info": "",
    "quick": False,
}


def measure(*words, code=0):
    done = subprocess.run(
        [ROOT / "scripts/measure.sh", *words],
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def save_direct_rates(bits):
    """Three repetitions of each, whose median is 1,234.4 G pairs/s in single precision."""
    lines = [MACHINE] + [
        [
            f"direct/cuda/n:262144/bits:{width}/potential:{potential}/kernel:{kernel}",
            [{"pairs": rate * 32 / width} for rate in (9e12, 1.2344e12, 1e9)],
        ]
        for width in bits
        for potential, kernel in [(0, 0), (1, 0), (0, 1), (0, 2)]
    ]
    Path("results").mkdir()
    text = "".join(json.dumps(line) + "\n" for line in lines)
    Path("results/gpu-direct.jsonl").write_text(text + '["cut short')
    shutil.copy(PAGE, "page.md")


def split_at_direct(page):
    return re.split(r"<!-- table: direct -->\n(.*?)<!-- end -->", page.read_text(), flags=re.DOTALL)


def test_every_marker_has_one_writer_and_every_writer_one_marker():
    markers = re.findall(r"<!-- table: (.*) -->", PAGE.read_text())
    assert sorted(markers) == sorted(name for topic in TOPICS for name in topic.TABLES)
    assert len(set(markers)) == len(markers) == PAGE.read_text().count("<!-- end -->")


def test_a_table_is_filled_from_raw_results_and_the_rest_of_the_page_stays():
    save_direct_rates([32, 64])
    assert "FAILED" not in measure("write", "results", "--page", "page.md")
    before, table, after = split_at_direct(Path("page.md"))
    assert [before, after] == split_at_direct(PAGE)[::2]
    assert table.startswith("| A100, N = 262,144 | Single | Double |\n|---|---|---|\n")
    assert "| spline softening | 1,234 | 617 |\n" in table
    assert "GPU node, commit abc1234" in table


def test_a_table_with_gaps_is_written_only_on_request():
    save_direct_rates([32])
    assert "direct: kept, as it lacks" in measure("write", "results", "--page", "page.md")
    assert Path("page.md").read_text() == PAGE.read_text()
    measure("write", "results", "--page", "page.md", "--partial")
    assert "| spline softening | 1,234 | n/a |\n" in split_at_direct(Path("page.md"))[1]


def test_a_rehearsal_saves_what_the_writer_reads_but_stays_off_the_real_page():
    if not (BUILD / "tests/bench/sparsec_bench").exists():
        pytest.skip("the benchmarks were not built")
    assert "direct: done" in measure("run", "results", "--quick", "--node=gpu", "direct")
    shutil.copy(PAGE, "page.md")
    assert "direct-sizes: written" in measure("write", "results", "--page", "page.md")
    assert "--quick" in measure("write", "results", code=1)
