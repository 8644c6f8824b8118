#!/usr/bin/env python3
"""Starts sparsec-plot under a Python that has its libraries. This file keeps to Python 3.6."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
INSTALLER = HERE / "install-deps.sh"  # only a checkout has it
RELAUNCHED = "SPARSEC_PLOT_RELAUNCHED"

PROBE = """
import sys
if sys.version_info < (3, 10): raise ImportError
import h5py, matplotlib, PIL.Image
if h5py.version.version_tuple < (3, 5) or matplotlib.__version_info__ < (3, 6): raise ImportError
"""

ADVICE = """\
error: sparsec-plot needs Python 3.10 or later with h5py 3.5 and matplotlib 3.6, and found none.
Install them in one of these ways, or set SPARSEC_PYTHON to a Python that has them:
  apt install python3-h5py python3-matplotlib
  python3 -m pip install h5py matplotlib
  conda install -c conda-forge h5py matplotlib-base"""


def this_python_serves() -> bool:
    try:
        exec(PROBE, {})
    except Exception:  # a library that was built for another NumPy raises all kinds
        return False
    return True


def candidates() -> "list[tuple[str, dict[str, str]]]":
    """Each Python to try, with its environment."""
    usual = dict(os.environ, **{RELAUNCHED: "1"})
    pythons = [os.environ.get("SPARSEC_PYTHON", "")]
    pythons += [os.path.join(folder, "python3") for folder in os.get_exec_path() if folder]
    pythons.append("/usr/bin/python3")

    # Modules and pip fill these variables for another Python than conda's.
    isolated = dict(usual, PYTHONNOUSERSITE="1", PYTHONHOME="", PYTHONPATH="")
    conda = Path(os.environ.get("SPARSEC_CONDA_DIR") or HERE.parent / ".conda")
    return [(python, usual) for python in dict.fromkeys(pythons) if python] + [
        (str(python), isolated) for python in sorted(conda.glob("python-*/bin/python3"))
    ]


def relaunch() -> None:
    """Returns only if no Python serves."""
    for python, environment in candidates():
        try:
            subprocess.check_output(
                [python, "-c", PROBE], env=environment, stderr=subprocess.STDOUT
            )
        except (OSError, subprocess.CalledProcessError):
            continue
        os.execvpe(python, [python, str(Path(__file__).resolve()), *sys.argv[1:]], environment)


def main() -> int:
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(HERE))
    from sparsec_plot.arguments import parse_arguments

    arguments = parse_arguments()
    if this_python_serves():
        from sparsec_plot.command import plot

        return plot(arguments)
    if RELAUNCHED not in os.environ:
        relaunch()
        if INSTALLER.exists():
            subprocess.call([str(INSTALLER), "plot"], stdout=subprocess.DEVNULL)
            relaunch()
    print(ADVICE, file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
