"""Builds, installed away from the checkout. TTS_TEST_PYTHON names another Python for them."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pytest

from engines import native
from tests.support.outside import ROOT

SETUP = runpy.run_path(ROOT / "setup.py")
needs_zig = pytest.mark.skipif(not SETUP["this_platform"](), reason="zig is not set up for this platform")


def run(*command, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done


@pytest.fixture
def source():
    """A copy of the checkout, with nothing built."""
    for name in run("git", "-C", ROOT, "ls-files", "-co", "--exclude-standard").stdout.splitlines():
        copy = Path("source", name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy)
    return Path("source").absolute()


@pytest.fixture
def scripts():
    """The programs of a new environment. It borrows this one's packages, which pip's builds do not see."""
    place = Path("new venv").absolute()
    run(sys.executable, "-m", "venv", "--without-pip", place)
    packages = next(place.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return place / "bin"


def install(scripts, *arguments, **variables):
    """With nothing on the path but the new environment. Returns what pip said."""
    pip = scripts / "python", "-m", "pip", "install", "-v", "--no-deps", "--ignore-installed"
    done = run(*pip, *arguments, PATH=str(scripts), CC="", **variables)
    return done.stdout + done.stderr


def kernel_finding(scripts):
    rows = run(scripts / "tts", "doctor", "--offline", "--json").stdout.splitlines()
    return next(row for row in map(json.loads, rows) if row["check"] == "kernel")


def build_requirements(source, **variables):
    script = "from setuptools import build_meta; print(build_meta.get_requires_for_build_wheel())"
    done = run(sys.executable, "-c", f"import os; os.chdir({str(source)!r}); {script}", **variables)
    return done.stdout.splitlines()[-1]


def test_the_tests_use_the_zig_that_installs_use():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert SETUP["ZIG"] in project["optional-dependencies"]["dev"]


@needs_zig
@pytest.mark.slow
@pytest.mark.needs("gcc")
def test_zig_is_fetched_only_where_no_compiler_works(source):
    assert build_requirements(source, CC="gcc") == "[]"
    assert "ziglang" in build_requirements(source, CC="gcc -nostdinc")  # as when libc's headers are missing
    assert build_requirements(source, CC="/no/compiler", TTS_BUILD_FOR="any") == "[]"


@needs_zig
@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], pytest.param(["--editable"], marks=pytest.mark.full)])
def test_an_install_with_no_compiler_has_our_kernels(source, scripts, flags):
    assert "-m ziglang cc" in install(scripts, *flags, source)
    kernel = kernel_finding(scripts)
    assert (kernel["status"], kernel["detail"]) == ("ok", native.kernels()[0])


@pytest.mark.slow
@pytest.mark.needs("gcc")
def test_a_build_that_fails_leaves_an_install_that_works_and_no_old_library(source, scripts):
    (source / "engines/native/csrc/broken.c").write_text("#error broken")
    shutil.copy(native.LIBRARY, source / "engines/native")
    pip = scripts / "python", "-m", "pip", "install", "--no-deps", "--ignore-installed"
    run(*pip, "--no-build-isolation", "--editable", source, CC="gcc", CFLAGS="-O0")
    kernel = kernel_finding(scripts)
    assert kernel["status"] == "warning" and "not built" in kernel["detail"]


@pytest.mark.full
@pytest.mark.needs("llvm-readobj")
def test_each_platform_gets_a_wheel_whose_library_exports_the_whole_interface(source):
    run(source / "scripts/wheels.sh", "dist", PYTHON=sys.executable)
    headers = "".join(path.read_text() for path in source.glob("engines/native/csrc/*.h"))
    interface = set(re.findall(r"(tts_\w+)\(", headers))
    expected = {  # the file, its format, and the option that lists its exports
        "manylinux_2_17_x86_64": ("_kernels.so", "elf64-x86-64", "--dyn-symbols"),
        "manylinux_2_17_aarch64": ("_kernels.so", "elf64-littleaarch64", "--dyn-symbols"),
        "macosx_11_0_arm64": ("_kernels.so", "Mach-O arm64", "--symbols"),
        "win_amd64": ("_kernels.dll", "COFF-x86-64", "--coff-exports"),
    }
    assert expected.keys() == SETUP["ZIG_TARGETS"].keys()
    for tag, (name, kind, option) in expected.items():
        with zipfile.ZipFile(next(Path("dist").glob(f"*-py3-none-{tag}.whl"))) as wheel:
            assert [each for each in wheel.namelist() if "_kernels" in each] == [f"engines/native/{name}"]
            listing = run("llvm-readobj", option, wheel.extract(f"engines/native/{name}", tag)).stdout
        assert f"Format: {kind}" in listing
        assert set(re.findall(r"Name: _?(tts_\w+)", listing)) == interface
        assert all(int(minor) <= 17 for minor in re.findall(r"GLIBC_2\.(\d+)", listing))


@pytest.mark.full
@pytest.mark.usefixtures("source")
def test_it_speaks_from_a_wheel_and_from_git_with_each_compiler_and_none(piper, small_pocket, tiny_qwen3):
    run(
        "sh",
        "-c",
        "cd source && git init && git add . && git -c user.name=test -c user.email=test commit -m test",
    )
    url, place = f"git+{Path('source').absolute().as_uri()}", Path("mes données é").absolute()
    python = os.environ.get("TTS_TEST_PYTHON", sys.executable)
    run("bash", "-c", 'source source/scripts/venv.sh && make_venv "$0"', place, PYTHON=python)
    pip, tts = (place / "bin/python", "-m", "pip", "install", "--no-cache-dir"), place / "bin/tts"
    run(*pip, "build")
    run(place / "bin/python", "-m", "build", "source", "-o", "dist")  # the wheel is built from the sdist
    run(*pip, wheel := next(Path("dist").glob("*.whl")))
    ways = (wheel, {}), (url, {}), (url, {"CC": "/no/compiler"}), (url, {"TTS_BUILD_FOR": "any"})
    for origin, variables in ways:
        run(*pip, "--force-reinstall", "--no-deps", origin, **variables)
        is_plain = "TTS_BUILD_FOR" in variables
        findings = {
            row["check"]: row
            for row in map(json.loads, run(tts, "doctor", "--offline", "--json").stdout.splitlines())
        }
        assert findings["kernel"]["detail"].startswith("torch" if is_plain else native.kernels()[0])
        pocket = run(tts, "synth", "Hello.", "-m", small_pocket, "--set", "frames=5", "-o", place / "é.wav")
        run(tts, "synth", "Hello.", "-m", tiny_qwen3 / "0.6B-CustomVoice", "--set", "frames=5", "-o", "q.wav")
        assert ("slower kernels" in pocket.stderr) == is_plain
        spoken = run(
            tts, "synth", "It costs $5.", "-e", "piper", "-o", place / "é.mp3", "--json", "--keep-warm", "1m"
        )
        assert (
            json.loads(spoken.stdout)["audio_seconds"] > 1 and "Stopped" in run(tts, "serve", "--stop").stderr
        )
        assert all("--complete" in run(tts, "completions", shell).stdout for shell in ("bash", "zsh", "fish"))
        page = place.glob("lib/*/site-packages/tts_cli/server/page/*")
        assert {file.suffix for file in page} >= {".html", ".css", ".js"}
