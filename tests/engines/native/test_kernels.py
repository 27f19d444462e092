"""harness.c, built by gcc with the sanitizers and by zig as it is shipped, here and under emulators."""

import os
import platform
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engines import native
from tests.support.outside import ROOT
from tests.support.programs import require

pytestmark = pytest.mark.slow
SOURCES = ROOT / "engines/native/csrc"
HARNESS = ROOT / "tests/engines/native/harness.c"
ARM = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
on_x86_linux = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="this is not Linux on x86-64"
)


def run_harness(compiler, *emulator, sources=SOURCES, flags=("-O1", "-fsanitize=address,undefined")):
    require(compiler, *emulator[:1])
    files = [HARNESS, *sources.glob("*.c")]
    options = [*flags, "-fno-sanitize-recover=all", "-Wall", "-Werror", "-pthread", f"-I{sources}"]
    subprocess.run([compiler, *options, *files, "-lm", "-o", "harness"], check=True)
    environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}  # the harness frees nothing
    return subprocess.run([*emulator, "./harness"], capture_output=True, text=True, env=environment)


def build_with_zig(tag, program):
    compiler = runpy.run_path(ROOT / "setup.py")["zig"](tag)
    files = [HARNESS, *SOURCES.glob("*.c")]
    warnings = ["-Wall", "-Werror", "-Wno-implicit-const-int-float-conversion"]  # the harness rounds RAND_MAX
    subprocess.run([*compiler, *warnings, f"-I{SOURCES}", *files, "-lm", "-o", program], check=True)
    return program


def kernels_passed(*command):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return [name for name in done.stdout.split() if name != "convolutions"]


@pytest.fixture(scope="module")
def zig_harness(tmp_path_factory):
    return build_with_zig("manylinux_2_17_x86_64", tmp_path_factory.mktemp("zig") / "harness")


def test_each_kernel_of_this_processor_matches_plain_c():
    done = run_harness("gcc")
    assert done.returncode == 0, done.stdout + done.stderr
    assert [name for name in done.stdout.split() if name != "convolutions"] == native.kernels()


@pytest.mark.needs("qemu-aarch64")
def test_the_arm_kernels_match_plain_c():
    done = run_harness("aarch64-linux-gnu-gcc", *ARM, "-cpu", "max", flags=["-O2"])
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.split() == ["neon-i8mm", "convolutions", "neon-dotprod", "neon", "c"]


@pytest.mark.full
@pytest.mark.needs("qemu-aarch64")
def test_the_arm_kernels_keep_within_their_buffers():
    done = run_harness("aarch64-linux-gnu-gcc", *ARM, "-cpu", "max", flags=["-O2", "-fsanitize=address"])
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_harness_notices_a_wrong_kernel(tmp_path):
    if len(native.kernels()) < 2:
        pytest.skip("this processor has only the plain kernel")
    plain = shutil.copytree(SOURCES, tmp_path / "native") / "kernel_plain.c"
    plain.write_text(plain.read_text().replace("i < 4", "i < 3"))
    assert "is off by" in run_harness("gcc", sources=plain.parent, flags=["-O1"]).stdout


@on_x86_linux
def test_zig_builds_the_same_kernels_and_they_match_plain_c(zig_harness):
    assert kernels_passed(zig_harness) == native.kernels()


@on_x86_linux
@pytest.mark.needs("qemu-x86_64")
def test_what_zig_builds_runs_on_the_oldest_processor(zig_harness):
    assert kernels_passed("qemu-x86_64", "-cpu", "Opteron_G1", zig_harness) == ["c"]


@on_x86_linux
@pytest.mark.needs("qemu-x86_64")
@pytest.mark.parametrize(
    ("cpu", "best"),
    [("Haswell", "avx2"), ("Haswell,-avx2", "c"), ("Haswell,-fma", "c"), ("Haswell,-xsave", "c")],
)
def test_a_kernel_needs_all_its_instructions_and_a_system_that_saves_its_registers(cpu, best):
    script = "from engines import native; print(native.kernels()[0])"
    assert kernels_passed("qemu-x86_64", "-cpu", cpu, sys.executable, "-c", script) == [best]


@on_x86_linux
def test_the_kernels_on_offer_are_those_that_linux_says_can_run():
    flags = set(Path("/proc/cpuinfo").read_text().split())
    needs = {"avx512-vnni": {"avx512f", "avx512bw", "avx512_vnni"}, "avx2": {"avx2", "fma"}, "c": set()}
    assert native.kernels() == [name for name in needs if needs[name] <= flags]


@pytest.mark.full
@pytest.mark.needs("qemu-aarch64")
def test_zig_builds_arm_kernels_that_match_plain_c_and_are_chosen_only_where_they_run(tmp_path):
    harness = build_with_zig("manylinux_2_17_aarch64", tmp_path / "harness")
    assert kernels_passed(*ARM, "-cpu", "max", harness) == ["neon-i8mm", "neon-dotprod", "neon", "c"]
    assert kernels_passed(*ARM, "-cpu", "cortex-a76", harness) == ["neon-dotprod", "neon", "c"]
    assert kernels_passed(*ARM, "-cpu", "cortex-a53", harness) == ["neon", "c"]


@on_x86_linux
@pytest.mark.full
@pytest.mark.needs("wine", "wineserver")
def test_the_windows_kernels_match_plain_c(tmp_path, monkeypatch):
    harness = build_with_zig("win_amd64", tmp_path / "harness.exe")
    monkeypatch.setenv("WINEPREFIX", str(tmp_path / "wine"))
    monkeypatch.setenv("WINEDLLOVERRIDES", "mscoree,mshtml=")  # or Wine offers to download them
    try:
        assert kernels_passed("wine", harness) == native.kernels()
    finally:
        subprocess.run(["wineserver", "--wait"], check=True)
        shutil.rmtree(tmp_path / "wine")


FORK = """
import os
from engines import native

native.start(3)
if os.fork():
    os.wait()
else:
    native.start(3)
    print(len(os.listdir("/proc/self/task")))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_a_forked_child_starts_helpers_of_its_own():
    assert subprocess.check_output([sys.executable, "-c", FORK], timeout=60) == b"3\n"
