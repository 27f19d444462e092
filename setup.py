"""What pyproject.toml cannot say: how the C kernels are built, and where the completion scripts go.

The kernels are a plain shared library, so one build serves every Python. The system's compiler makes it if that works,
and otherwise zig does. With neither, tts still installs, and runs on torch's kernels.
"""

import logging
import os
import platform
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from functools import cache
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext

ZIG = "ziglang~=0.17.1"  # as in the dev extra
ZIG_TARGETS = {  # by a wheel's platform tag. These are the platforms that torch has
    "manylinux_2_17_x86_64": "x86_64-linux-gnu.2.17",
    "manylinux_2_17_aarch64": "aarch64-linux-gnu.2.17",
    "macosx_11_0_arm64": "aarch64-macos.11.0",
    "win_amd64": "x86_64-windows-gnu",
}
BUILD_FOR = os.environ.get("TTS_BUILD_FOR")  # one of those tags, or "any" for no kernels
FLAGS = ["-std=gnu11", "-O3", "-fwrapv", "-fno-trapping-math", "-fno-math-errno", "-fPIC", "-pthread"]
NATIVE = Path("engines/native")
CSRC = NATIVE / "csrc"
SOURCES = sorted(CSRC.glob("*.c"))
PROBES = [CSRC / name for name in ("kernel_vnni.c", "kernel_i8mm.c", "pool.c")]  # the hardest to compile
log = logging.getLogger(__name__)


def this_platform() -> str | None:
    """Its tag in ZIG_TARGETS, if zig can be installed on it."""
    if sysconfig.get_platform() == "win-amd64":
        return "win_amd64"
    if sys.platform == "darwin" and platform.machine() == "arm64":
        major = int(platform.mac_ver()[0].split(".")[0])
        return "macosx_11_0_arm64" if major >= 13 else None  # zig itself runs on nothing older
    if platform.libc_ver()[0] == "glibc" and platform.machine() in ("x86_64", "aarch64"):
        return f"manylinux_2_17_{platform.machine()}"
    return None


def succeeds(command: list[str]) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def zig(tag: str) -> list[str]:
    """With a target, zig needs no system headers, and assumes no more than the oldest processor."""
    return [sys.executable, "-m", "ziglang", "cc", "-target", ZIG_TARGETS[tag], *FLAGS, "-s"]


def library_command(compiler: list[str], sources: list[Path], output: Path) -> list[str]:
    return [*compiler, "-shared", *map(str, sources), "-lm", "-o", str(output)]


@cache
def system_compiler() -> list[str] | None:
    """$CC if it is set, or else the first usual one, provided that it can build our kind of C."""
    if sys.platform == "win32":
        return None  # Microsoft's has no GNU C, and MinGW's gcc does not align the stack for AVX
    chosen = os.environ.get("CC")
    if sys.platform == "darwin" and not chosen and not succeeds(["xcode-select", "--print-path"]):
        return None  # cc is then a stub that opens a dialog
    own_flags = shlex.split(os.environ.get("CFLAGS", "")) + shlex.split(os.environ.get("LDFLAGS", ""))
    for name in [chosen] if chosen else ["cc", "gcc", "clang"]:
        compiler = [*shlex.split(name), *FLAGS, *own_flags]
        with tempfile.TemporaryDirectory() as folder:
            if succeeds(library_command([*compiler, "-O0"], PROBES, Path(folder, "probe.so"))):
                return compiler
    return None


def zig_platform() -> str | None:
    """The tag that zig must build for, if it is needed."""
    if BUILD_FOR:
        return BUILD_FOR if BUILD_FOR in ZIG_TARGETS else None
    return None if system_compiler() else this_platform()


def build_library(output: Path) -> bool:
    tag = zig_platform()
    compiler = zig(tag) if tag else system_compiler()
    if not compiler:
        log.warning("No C compiler works here, and zig is not set up for this platform.")
        return False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # for zig's caches and side files
        built = Path(folder, output.name)
        command = library_command(compiler, SOURCES, built)
        environment = {"ZIG_GLOBAL_CACHE_DIR": folder, "ZIG_LOCAL_CACHE_DIR": folder, **os.environ}
        log.info("%s", shlex.join(command))
        if subprocess.run(command, env=environment).returncode:
            return False
        output.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(built, output)
    return True


def remove_libraries(folder: Path) -> None:
    """One from an earlier build may be for other sources, or for another platform."""
    for library in folder.glob("_kernels.*"):
        library.unlink()


class BuildKernels(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        is_for_windows = (BUILD_FOR or sys.platform).startswith("win")
        return os.path.join(*fullname.split(".")) + (".dll" if is_for_windows else ".so")

    def run(self) -> None:
        output = Path(self.build_lib, self.get_ext_filename(self.extensions[0].name))
        remove_libraries(output.parent)
        is_built = build_library(output)
        if not is_built and BUILD_FOR:
            raise SystemExit(f"The kernels could not be built for {BUILD_FOR}.")
        if not is_built:
            log.warning("The kernels were not built, so tts will run on torch's slower ones.")
        if self.inplace:
            remove_libraries(NATIVE)
            self.copy_extensions_to_source()


class WheelForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", BUILD_FOR or super().get_tag()[2]


def main() -> None:
    if BUILD_FOR and BUILD_FOR not in (*ZIG_TARGETS, "any"):
        raise SystemExit(f"TTS_BUILD_FOR={BUILD_FOR} is not known. Use one of {', '.join(ZIG_TARGETS)}, any.")
    kernels = Extension(
        "engines.native._kernels",
        sources=[path.as_posix() for path in SOURCES],
        depends=sorted(path.as_posix() for path in CSRC.glob("*.h")),
        optional=True,
    )
    setup(
        setup_requires=[ZIG] if zig_platform() else [],  # pip asks for these before it builds
        ext_modules=[] if BUILD_FOR == "any" else [kernels],
        cmdclass={"build_ext": BuildKernels, "bdist_wheel": WheelForAnyPython},
        packages=[
            *find_packages(include=["tts_cli*", "engines*"]),
            "engines.native.csrc",
            "tts_cli.completions",
        ],
        package_dir={"tts_cli.completions": "completions"},
    )


if __name__ == "__main__":
    main()
