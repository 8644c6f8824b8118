"""What `cmake --install` and CPack give, used away from the checkout and after a move."""

import json
import math
import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from support import BUILD, CONFIGS, ROOT, SLURM_JOB, is_sanitized, summary

CMAKE = os.environ.get("SPARSEC_CMAKE", "cmake")
COMMANDS = ["run", "solve", "check", "info", "convert"]


def call(*words, env=None):
    done = subprocess.run(
        [str(word) for word in words],
        capture_output=True,
        text=True,
        timeout=600,
        stdin=subprocess.DEVNULL,
        env={**os.environ, **(env or {})},
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def configure(*words):
    make = os.environ.get("SPARSEC_MAKE_PROGRAM")
    call(CMAKE, "-B", "build", *words, *([f"-DCMAKE_MAKE_PROGRAM={make}"] if make else []))


def flags_in(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


def fake(name, body):
    """Returns a PATH on which this program comes first."""
    Path("fakes").mkdir(exist_ok=True)
    Path("fakes", name).write_text(f"#!/bin/sh\n{body}\n")
    Path("fakes", name).chmod(0o755)
    return f"{Path('fakes').resolve()}:{os.environ['PATH']}"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if is_sanitized():
        pytest.skip("other programs cannot load a sanitized library")
    folder = tmp_path_factory.mktemp("installed")
    call(CMAKE, "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def test_the_version_names_the_commit_and_the_back_ends(prefix):
    first, second = call(prefix / "bin/sparsec", "--version").splitlines()
    found = re.fullmatch(
        r"sparsec \d+\.\d+\.\d+ \(commit ([0-9a-f]{7,}|unknown)(-modified)?\)", first
    )
    assert found, first
    if (ROOT / ".git").exists():
        assert call("git", "-C", ROOT, "cat-file", "-t", found[1]) == "commit\n"
    assert call(prefix / "bin/sparsec-plot", "--version") == f"sparsec-plot {first.split()[1]}\n"
    info = call(prefix / "bin/sparsec", "info")
    assert second.startswith("back ends: CPU")
    assert ("CUDA" in second) == ("with CUDA" in info)
    assert ("OpenCL" in second) == ("with OpenCL" in info)


def test_a_shipped_config_is_run_and_plotted_whatever_python_comes_first(prefix):
    configs = prefix / "share/sparsec/configs"
    assert sorted(os.listdir(configs)) == sorted(os.listdir(CONFIGS))
    call(prefix / "bin/sparsec", "run", configs / "bridge.toml")
    Path("link").symlink_to(prefix / "bin/sparsec-plot")
    call("./link", "out/bridge", env={"PATH": fake("python3", "exit 9")})
    assert "data:image/png" in Path("out/bridge/plots/report.html").read_text()


def test_a_copied_batch_script_runs_the_installed_program(prefix):
    shutil.copy(prefix / "share/sparsec/slurm/cpu.sbatch", "mine.sbatch")
    path = fake("srun", 'while [ "${1#--}" != "$1" ]; do shift; done; exec "$@"')
    call(
        "./mine.sbatch", CONFIGS / "bridge.toml", env={"PATH": f"{prefix}/bin:{path}", **SLURM_JOB}
    )
    assert summary("out/bridge")["status"] == "complete"


@pytest.mark.parametrize("program", ["sparsec", "sparsec-plot"])
def test_the_man_page_has_exactly_the_flags_of_the_help(prefix, program):
    commands = [[], *([name] for name in COMMANDS)] if program == "sparsec" else [[]]
    helps = [call(prefix / "bin" / program, *command, "--help") for command in commands]
    page = (prefix / f"share/man/man1/{program}.1").read_text()
    explained = "\n".join(line for line in page.splitlines() if line.startswith(".It"))
    assert flags_in(explained.replace("Fl -", "--")) == flags_in("".join(helps))


def test_completion_offers_commands_flags_and_choices(prefix):
    def offers(*words):
        script = """
            source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _sparsec "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"
        """
        completion = prefix / "share/bash-completion/completions/sparsec"
        return call("bash", "-c", script, completion, prefix / "bin/sparsec", *words).split()

    assert offers("")[:5] == COMMANDS
    assert offers("run", "--f") == ["--fresh"]
    assert offers("run", "") == []
    for command, flag in [
        ("solve", "--method"),
        ("solve", "--preconditioner"),
        ("convert", "--to"),
    ]:
        entry = call(prefix / "bin/sparsec", command, "--help").split(flag)[1].split("  -")[0]
        named = set(re.findall(r"[a-z][a-z0-9-]+\b", entry)) - {"or", "lse", "articles"}
        assert set(offers(command, flag, "")) == named


def test_the_library_shows_only_its_interface_and_cannot_end_its_caller(prefix):
    headers = sorted(path.name for path in (prefix / "include").rglob("*") if path.is_file())
    assert headers == ["context.hpp", "gravity_solver.hpp", "linear_solver.hpp"]
    [library] = prefix.rglob("libsparsec.so")
    exported = call("nm", "-DC", "--defined-only", "--format=just-symbols", library).splitlines()
    assert exported
    for name in exported:
        assert re.match(r"sparsec::(LinearSolver<.*>|GravitySolver)::(?!State)", name)
    needed = call("nm", "-D", "--undefined-only", "--format=just-symbols", library)
    assert not re.findall(r"^(MPI_Init|MPI_Init_thread|MPI_Finalize|MPI_Abort)\b", needed, re.M)


def test_the_examples_build_against_the_package_and_give_the_known_answers(prefix):
    examples = prefix / "share/sparsec/examples"
    assert all(len(path.read_text().splitlines()) < 50 for path in examples.glob("*.cpp"))
    configure("-S", examples, f"-DCMAKE_PREFIX_PATH={prefix}")
    call(CMAKE, "--build", "build")
    for ranks in [1, 3]:
        launcher = ["mpirun", "-n", ranks, "--bind-to", "none"]
        [line] = call(*launcher, "build/heat").splitlines()
        assert float(line.split()[-1]) == pytest.approx((1 + 1e-3 * math.pi**2) ** -10, rel=1e-5)
        [line] = call(*launcher, "build/orbits").splitlines()
        end, error = re.fullmatch(r"from x = 1 to (.*), force error (.*)", line).groups()
        assert float(end) == pytest.approx(-1, abs=1e-4)
        assert float(error) < 1e-12


def test_another_project_can_take_the_sources_and_keeps_its_own_choices(prefix):
    """Only configured, since a build would take minutes."""
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(mine CXX)
        include(FetchContent)
        FetchContent_Declare(sparsec SOURCE_DIR [[{ROOT}]])
        FetchContent_MakeAvailable(sparsec)
        add_executable(heat [[{ROOT}/examples/heat.cpp]])
        target_link_libraries(heat PRIVATE sparsec::sparsec)
    """)
    libraries = BUILD / "libraries.txt"
    if libraries.exists() and libraries.read_text().strip():
        pytest.skip("the libraries are not the system's")
    configure("-DSPARSEC_CUDA=OFF", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    commands = json.loads(Path("build/compile_commands.json").read_text())
    flags = {Path(entry["file"]).name: entry["command"].split() for entry in commands}
    assert "-O3" in flags["csr_cpu.cpp"]
    assert not {"-O3", "-Wall", "-fvisibility=hidden"} & set(flags["heat.cpp"])
    call(CMAKE, "--install", "build", "--prefix", "theirs")
    assert not Path("theirs").exists()


def test_the_packages_hold_the_installation_and_name_what_it_needs(prefix):
    cpack = Path(shutil.which(CMAKE)).with_name("cpack")
    call(cpack, "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    [tarball] = Path().glob("sparsec-*.tar.gz")
    with tarfile.open(tarball) as archive:
        packed = {member.name.split("/", 1)[1] for member in archive if not member.isdir()}
    assert packed == {str(path.relative_to(prefix)) for path in prefix.rglob("*") if path.is_file()}
    debs = list(Path().glob("sparsec_*.deb"))
    if not debs:
        pytest.skip("this build makes no .deb")
    depends = call("dpkg-deb", "--field", debs[0], "Depends")
    for package in ["libhdf5", "libhwloc", "libgomp1", "mpi-default-bin", "python3-matplotlib"]:
        assert package in depends
    assert "cuda" not in depends
