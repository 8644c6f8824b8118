"""Where the scripts take missing packages from. Every package manager here is a fake."""

import os
import pty
import runpy
import shutil
import subprocess

import pytest
from support import ROOT

UTILITIES = "awk bash cat cut dirname env flock grep mkdir nproc realpath rm sed sha256sum touch tr"

# Each fake writes its name and arguments to $CALLS, and then does this.
MANAGER = r"""
prefix=$3
[[ ! -e $prefix ]] || exit 9
mkdir -p "$prefix/bin" "$prefix/lib/python3.13"
echo "prefix = '$prefix'" >"$prefix/lib/python3.13/_sysconfigdata_.py"
for tool in cmake ctest $ALSO_INSTALLS; do /bin/cp "$FAKES/cmake" "$prefix/bin/$tool"; done
[[ -z $INTERRUPTED ]] || kill -KILL $PPID
"""
CMAKE = r"""
[[ $1 == -S ]] || exit 0
mkdir -p "$4"
touch "$4/CMakeCache.txt" "$4/compile_commands.json"
printf '#!/bin/sh\necho "$PATH"\nprintf "%%s\\n" "$@"\n' >"$4/sparsec"
/bin/chmod +x "$4/sparsec"
echo "CPATH=$CPATH CPLUS_INCLUDE_PATH=$CPLUS_INCLUDE_PATH" >"$4/include_paths"
"""


class Cluster:
    """A checkout on a machine with a compiler and MPI, but no CMake, for an ordinary user."""

    def __init__(self, folder):
        self.folder = folder
        self.checkout = folder / "Zoë's runs" / "sparsec"
        self.bin = folder / "bin"
        self.env = {"PATH": self.bin, "CALLS": folder / "calls", "FAKES": folder / "fakes"}
        shutil.copytree(ROOT / "scripts", self.checkout / "scripts")
        shutil.copy(ROOT / "environment.yml", self.checkout)
        self.bin.mkdir()
        self.env["CALLS"].touch()
        for name in UTILITIES.split():
            (self.bin / name).symlink_to(shutil.which(name))
        self.fake("../fakes/cmake", CMAKE)
        self.fake("c++", "echo '#define _GLIBCXX_RELEASE 13'")
        self.fake("mpicc")
        self.fake("mpirun")
        self.fake("micromamba", MANAGER)
        self.fake("apt-get")
        self.fake("sudo", "exit 1")
        self.log_in(1000, "users")

    def fake(self, name, body=""):
        path = self.bin / name
        path.parent.mkdir(parents=True, exist_ok=True)
        record = r"""IFS=$'\t'; echo "${0##*/}$IFS$*" >>"$CALLS"; unset IFS"""
        path.write_text(f"#!{shutil.which('bash')}\n{record}\n{body}\n")
        path.chmod(0o755)
        return path

    def log_in(self, user, groups):
        self.fake("id", f"if [[ $1 == -u ]]; then echo {user}; else echo {groups}; fi")

    def install_header(self, prefix, name, **macros):
        (self.folder / prefix / "include").mkdir(parents=True)
        text = "".join(f"#define {macro}\t{value}\n" for macro, value in macros.items())
        (self.folder / prefix / "include" / name).write_text(text)
        return self.folder / prefix

    def script(self, name, *args, succeeds=True, stdin=subprocess.DEVNULL, **env):
        done = subprocess.run(
            [self.checkout / "scripts" / name, *args],
            env={**self.env, **env},
            stdin=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=60,
            check=False,
        )
        assert (done.returncode == 0) == succeeds, done.stderr
        return done

    def install(self, *groups, **options):
        return self.script("install-deps.sh", *groups, **options)

    def calls(self, name):
        lines = self.env["CALLS"].read_text(encoding="utf-8").splitlines()
        return [line.split("\t")[1:] for line in lines if line.startswith(name + "\t")]

    def creations(self, environment, manager="micromamba"):
        return [call for call in self.calls(manager) if f"/{environment}-" in call[2]]

    def asked_for(self, package, environment="libraries"):
        return [word for word in self.creations(environment)[-1] if word.startswith(package)]


@pytest.fixture
def cluster(tmp_path):
    return Cluster(tmp_path)


@pytest.fixture
def terminal():
    ends = pty.openpty()
    yield ends[1]
    for end in ends:
        os.close(end)


def test_root_uses_apt(cluster):
    cluster.log_in(0, "root")
    assert cluster.install().stdout == ""
    assert "cmake" in cluster.calls("apt-get")[-1]
    assert not cluster.calls("micromamba") and not cluster.calls("sudo")


def test_user_with_the_right_to_sudo_uses_apt(cluster):
    cluster.fake("sudo", '[[ $1 == -n ]] || exec "$@"')
    cluster.install()
    assert "cmake" in cluster.calls("apt-get")[-1]
    assert not cluster.calls("micromamba")


def test_ordinary_user_gets_conda_forge_and_no_password_prompt(cluster, terminal):
    done = cluster.install(stdin=terminal)
    assert cluster.calls("sudo") == [["-n", "true"]]
    assert not cluster.calls("apt-get")
    assert "Installing from conda-forge" in done.stderr
    (call,) = cluster.creations("libraries")
    assert call[2].startswith(f"{cluster.checkout}/.conda/")
    assert call[3:7] == ["--yes", "--override-channels", "--channel", "conda-forge"]
    assert "nompi" in cluster.asked_for("hdf5")[0]
    assert cluster.asked_for("libstdcxx") == ["libstdcxx>=13"]
    assert not cluster.asked_for(("openmpi", "mpich", "gxx"))


def test_administrator_is_asked_for_a_password_only_at_a_terminal(cluster, terminal):
    cluster.log_in(1000, "users wheel")
    cluster.install(SPARSEC_CONDA_DIR="batch")
    assert ["-v"] not in cluster.calls("sudo")
    cluster.install(stdin=terminal)
    assert ["-v"] in cluster.calls("sudo")
    assert len(cluster.creations("libraries")) == 2


@pytest.mark.parametrize("name, variable", [("conda", "CONDA_EXE"), ("mamba", "MAMBA_EXE")])
def test_manager_is_found_on_the_path_or_behind_its_shell_function(cluster, name, variable):
    for absent in ("micromamba", "apt-get", "sudo"):
        (cluster.bin / absent).unlink()
    hidden = cluster.fake(f"../miniforge/{name}", MANAGER)
    cluster.install(SPARSEC_CONDA_DIR="first", **{variable: hidden})
    cluster.fake(name, MANAGER)
    cluster.install(SPARSEC_CONDA_DIR="second")
    folders = [os.path.dirname(call[2]) for call in cluster.creations("libraries", name)]
    assert folders == [str(cluster.folder / "first"), str(cluster.folder / "second")]


def test_second_run_asks_no_package_manager(cluster):
    first = cluster.install()
    second = cluster.install()
    assert (second.stdout, second.stderr) == (first.stdout, "")
    assert len(cluster.creations("libraries")) == len(cluster.calls("sudo")) == 1


def test_half_made_environment_is_made_again(cluster):
    cluster.install(succeeds=False, INTERRUPTED="1")
    cluster.install()
    first, second = cluster.creations("tools")
    assert first == second


def test_environment_that_brings_an_mpi_is_refused(cluster):
    assert "put an MPI" in cluster.install(succeeds=False, ALSO_INSTALLS="mpirun").stderr


@pytest.mark.parametrize(
    "absent, advice",
    [
        ("c++", "module load gcc"),
        ("mpicc", "module load openmpi"),
        ("micromamba", "https://conda-forge.org/download/"),
    ],
)
def test_what_the_user_must_get_is_named(cluster, absent, advice):
    (cluster.bin / absent).unlink()
    assert advice in cluster.install(succeeds=False).stderr
    assert not (cluster.checkout / ".conda").exists()


def test_old_compiler_is_refused(cluster):
    cluster.fake("c++", "echo '#define _GLIBCXX_RELEASE 8'")
    assert "g++ 12 or later" in cluster.install(succeeds=False).stderr


def test_lint_tools_come_from_apt_alone(cluster):
    assert "shellcheck" in cluster.install("build", "lint", succeeds=False).stderr
    assert not cluster.calls("micromamba")


@pytest.mark.parametrize("release, is_used", [(7, True), (6, False)])
def test_hdf5_of_the_site_is_used_if_new_enough(cluster, release, is_used):
    version = {"H5_VERS_MAJOR": 1, "H5_VERS_MINOR": 10, "H5_VERS_RELEASE": release}
    prefix = cluster.install_header("hdf5", "H5public.h", **version)
    cluster.fake("../hdf5/bin/h5pcc")
    options = cluster.install(PATH=f"{prefix}/bin:{cluster.bin}").stdout.splitlines()
    assert (f"-DHDF5_ROOT={prefix}" in options) == is_used
    assert bool(cluster.asked_for("hdf5")) != is_used


@pytest.mark.parametrize("api, is_used", [("0x00020800", True), ("0x00010b06", False)])
def test_hwloc_of_the_site_is_used_if_new_enough(cluster, api, is_used):
    prefix = cluster.install_header("hwloc", "hwloc.h", HWLOC_API_VERSION=api)
    options = cluster.install(CPATH=f"{prefix}/include").stdout.splitlines()
    assert (f"-DHWLOC_ROOT={prefix}" in options) == is_used
    assert bool(cluster.asked_for("libhwloc")) != is_used


def test_tools_and_python_stay_apart_from_the_libraries(cluster):
    cluster.script("conda-deps.sh", "tools", "libraries", "python")
    assert cluster.asked_for("cmake", "tools")
    assert "nompi" in cluster.asked_for("h5py", "python")[0]
    assert not cluster.asked_for(("cmake", "h5py", "python"))


def test_python_can_read_its_own_prefix_under_an_apostrophe(cluster):
    cluster.script("conda-deps.sh", "python")
    prefix = cluster.calls("micromamba")[0][2]
    assert runpy.run_path(f"{prefix}/lib/python3.13/_sysconfigdata_.py")["prefix"] == prefix


def test_run_builds_with_the_environment_and_does_not_activate_it(cluster):
    done = cluster.script("run.sh", 'my "own" é.toml', CPATH="/site/include")
    assert done.stdout.splitlines() == [str(cluster.bin), "run", 'my "own" é.toml']
    prefix = cluster.creations("libraries")[0][2]
    assert f"-DSPARSEC_CONDA_PREFIX={prefix}" in cluster.calls("cmake")[0]
    include_paths = (cluster.checkout / "build/include_paths").read_text().split()
    assert include_paths == ["CPATH=", "CPLUS_INCLUDE_PATH=/site/include"]


def test_older_build_folder_is_configured_afresh_once_and_keeps_its_options(cluster):
    (cluster.checkout / "build").mkdir()
    (cluster.checkout / "build/CMakeCache.txt").write_text(
        "SPARSEC_CUDA_ARCH:STRING=80\nfmt_DIR:PATH=/usr/lib/cmake/fmt\n"
    )
    cluster.script("run.sh", "a.toml")
    cluster.script("run.sh", "a.toml")
    (configure,) = [call for call in cluster.calls("cmake") if call[0] == "-S"]
    assert "--fresh" in configure and "-DSPARSEC_CUDA_ARCH:STRING=80" in configure
    assert not any("fmt_DIR" in word for word in configure)


@pytest.mark.parametrize("name, advice", [('a"b', "Move or rename"), ("a,b", "SPARSEC_CONDA_DIR")])
def test_path_that_cannot_work_is_refused(cluster, name, advice):
    cluster.checkout = cluster.checkout.rename(cluster.folder / name)
    assert advice in cluster.script("run.sh", "a.toml", succeeds=False).stderr
    assert not cluster.calls("micromamba")
