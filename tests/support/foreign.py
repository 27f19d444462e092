"""tts on a machine that we do not have: Windows under Wine, or ARM Linux under QEMU.

    windows = foreign.windows()
    subprocess.run([*windows.python, "-m", "tts_cli", "doctor"], env=os.environ | windows.variables)
    pi = foreign.arm("cortex-a72")

Each call brings `.venv-foreign` up to date with the checkout, which takes little time if nothing has changed.
It holds conda-forge's Python, the dependencies' wheels but for torch, and our wheel with zig's build of the kernels.
Under QEMU, that Python cannot start another.
"""

import compileall
import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import installer
from huggingface_hub.constants import HF_HUB_CACHE
from installer.destinations import SchemeDictionaryDestination
from installer.sources import WheelFile

from tests.support.outside import ROOT

CACHE = ROOT / ".venv-foreign"
VERSION = "{}.{}".format(*sys.version_info)  # as here, so that this Python can compile its modules
SETUP = runpy.run_path(ROOT / "setup.py")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
NOT_FOR_THE_SUITE = "tts-cli", "mypy", "ruff", "uv", "ziglang"

WINE = Path("/usr/lib/wine")  # Debian's wine64 puts nothing on the path
MINGW = Path("/usr/x86_64-w64-mingw32")
ARM_LIBRARIES = Path("/usr/aarch64-linux-gnu/lib")
WINDOWS_NEEDS = "micromamba", str(WINE / "wine64"), str(MINGW / "lib/libucrt.a")
ARM_NEEDS = "micromamba", "qemu-aarch64", str(ARM_LIBRARIES / "libc.so.6")

# Rust's extensions call this, and Wine 8 lacks it.
PROCESS_PRNG = """
int SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *data, unsigned long size) { return SystemFunction036(data, size); }
"""
# Wine 8 says that it made a link, and makes none. Windows refuses a plain user so.
NO_LINKS = """
import os

def refuse(*arguments, **options):
    raise OSError(None, "A required privilege is not held by the client", None, 1314)

os.symlink = refuse
"""
# GNU's linker, for which Debian's runtime is made, has another name for this.
IMAGE_BASE = (
    r"""__asm__(".section .drectve\n.ascii \" /alternatename:__image_base__=__ImageBase\"\n.text");"""
)
# ONNX Runtime crashes on import unless /proc/cpuinfo is an ARM machine's.
CPUINFO = """processor\t: {number}
BogoMIPS\t: 108.00
Features\t: fp asimd evtstrm crc32 cpuid {features}
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: {part}
CPU revision\t: 1

"""
ARM_CORES = {
    "cortex-a72": {"part": "0xd08", "features": ""},
    "cortex-a76": {"part": "0xd0b", "features": "atomics fphp asimdhp asimdrdm lrcpc dcpop asimddp"},
    "max": {"part": "0xd0b", "features": "atomics fphp asimdhp asimdrdm lrcpc dcpop asimddp i8mm bf16"},
}


@dataclass(frozen=True)
class Platform:
    conda: str  # its names: to conda, to uv and in a wheel
    uv: str
    tag: str
    site: str  # the rest are paths in an environment
    scripts: str
    library: str
    is_whole: bool = False

    @property
    def is_windows(self):
        return self.tag.startswith("win")

    @property
    def folder(self):
        return CACHE / (f"{self.conda}-whole" if self.is_whole else self.conda)

    @property
    def requirements(self):
        if not self.is_whole:
            wanted = (each for each in PROJECT["dependencies"] if not each.startswith("torch"))
            return [*wanted, "pytest", "pytest-xdist"]
        extras = (each for extra in PROJECT["optional-dependencies"].values() for each in extra)
        wanted = (each for each in extras if not each.startswith(NOT_FOR_THE_SUITE))
        return [*PROJECT["dependencies"], *wanted, "pytest-timeout"]


WINDOWS = Platform(
    "win-64", "x86_64-pc-windows-msvc", "win_amd64", "Lib/site-packages", "Scripts", "_kernels.dll"
)
ARM = Platform(
    "linux-aarch64",
    "aarch64-manylinux_2_28",
    "manylinux_2_17_aarch64",
    f"lib/python{VERSION}/site-packages",
    "bin",
    "_kernels.so",
)


@dataclass(frozen=True)
class Machine:
    python: list  # the command
    variables: dict  # to add to the environment
    prefix: Path  # its sys.prefix
    checkout: Path  # a copy of ours, with the kernels built, in which pytest can run


def windows_path(path):
    return "Z:" + str(Path(path).absolute()).replace("/", "\\")


@cache
def windows(*, is_whole=False):
    """The whole one also has torch, the extras and all that the tests import."""
    platform = replace(WINDOWS, is_whole=is_whole)
    prefix, checkout = _install(platform)
    if not (prefix / "bcryptprimitives.dll").exists():
        source = _written(platform.folder / "prng.c", PROCESS_PRNG)
        _compile(platform, [source, MINGW / "lib/libadvapi32.a"], prefix / "bcryptprimitives.dll")
    _written(prefix / platform.site / "sitecustomize.py", NO_LINKS)
    variables = {
        "WINEPREFIX": str(platform.folder / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=",  # or Wine offers to download the last two
        "WINEPATH": ";".join(windows_path(prefix / name) for name in ("", "Library/bin", "Scripts")),
        "KMP_AFFINITY": "disabled",  # or torch's OpenMP calls a function that Wine 8 lacks
        "HF_HUB_CACHE": windows_path(HF_HUB_CACHE),
        "PYTHONPATH": "",
    }
    return Machine([str(WINE / "wine64"), str(prefix / "python.exe")], variables, prefix, checkout)


@cache
def arm(cpu):
    """`cpu` is one of ARM_CORES."""
    prefix, checkout = _install(ARM)
    root = ARM.folder / cpu
    cores = (CPUINFO.format(number=number, **ARM_CORES[cpu]) for number in range(os.cpu_count()))
    _written(root / "proc/cpuinfo", "".join(cores))
    if not (root / "lib").exists():
        (root / "lib").symlink_to(ARM_LIBRARIES)
    python = ["qemu-aarch64", "-L", str(root), "-cpu", cpu, str(prefix / f"bin/python{VERSION}")]
    return Machine(python, {"PYTHONPATH": ""}, prefix, checkout)


def _run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def _written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@cache
def _install(platform):
    prefix, checkout = platform.folder / "python", platform.folder / "checkout"
    wanted = "\n".join([f"# Python {VERSION}", *platform.requirements])
    requirements = prefix / "requirements.txt"  # written last, so it shows that the rest was done
    if not requirements.exists() or requirements.read_text() != wanted:
        _install_python(platform, prefix)
        requirements.write_text(wanted)
    files = _files()
    current = "\n".join(f"{name} {(ROOT / name).stat().st_mtime_ns}" for name in files)
    listing = prefix / "checkout.txt"
    if not listing.exists() or listing.read_text() != current:
        _copy(files, checkout)
        _install_wheel(platform, prefix, checkout)
        listing.write_text(current)
    return prefix, checkout


def _install_python(platform, prefix):
    shutil.rmtree(prefix, ignore_errors=True)
    create = "micromamba", "create", "--yes", "--override-channels", "--channel", "conda-forge"
    _run(*create, "--prefix", prefix, "--platform", platform.conda, f"python={VERSION}")
    if platform.is_windows:
        shutil.rmtree(prefix / "lib")  # pip, where Linux would have it. Wine may take that folder for Lib
    site = prefix / platform.site
    target = "--target", site, "--python-version", VERSION, "--python-platform", platform.uv
    _run(
        sys.executable,
        "-m",
        "uv",
        "pip",
        "install",
        "--python",
        sys.executable,
        *target,
        "--only-binary=:all:",
        *platform.requirements,
    )


def _files():
    names = _run("git", "-C", ROOT, "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    return [name for name in names if (ROOT / name).is_file()]


def _copy(files, checkout):
    shutil.rmtree(checkout, ignore_errors=True)
    for name in files:
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(ROOT / name, checkout / name)


def _install_wheel(platform, prefix, checkout):
    """The kernels are built apart from the wheel, so that zig's cache is kept."""
    site = prefix / platform.site
    for old in (site / "engines", *site.glob("tts_cli*")):
        shutil.rmtree(old, ignore_errors=True)
    build = sys.executable, "-m", "build", "--wheel", "--no-isolation"
    _run(*build, cwd=checkout, env=os.environ | {"TTS_BUILD_FOR": "any"})
    destination = SchemeDictionaryDestination(
        {"purelib": str(site), "scripts": str(prefix / platform.scripts)},
        windows_path(prefix / "python.exe") if platform.is_windows else str(prefix / "bin/python"),
        "win-amd64" if platform.is_windows else "posix",
        overwrite_existing=True,
    )
    with WheelFile.open(next(checkout.glob("dist/*.whl"))) as wheel:
        installer.install(wheel, destination, {})
    for made in ("build", "dist", "tts_cli.egg-info"):
        shutil.rmtree(checkout / made)
    library = Path("engines/native", platform.library)
    _compile(platform, sorted((ROOT / SETUP["CSRC"]).glob("*.c")), checkout / library)
    shutil.copy(checkout / library, site / library)
    if platform is ARM:  # where compiling is ten times slower
        for package in ("tts_cli", "engines", "click", "numpy/_core", "numpy/lib"):
            compileall.compile_dir(site / package, maxlevels=0 if "/" in package else None, quiet=2)


def _compile(platform, sources, output):
    """As setup.py does, but for Windows with Debian's C runtime, as zig takes minutes to compile its own."""
    compiler = SETUP["zig"](platform.tag)
    if platform.is_windows:
        compiler += ["-nostdlib", "-rtlib=compiler-rt", "-idirafter", MINGW / "include"]
        runtime = "dllcrt2.o", "libmingw32.a", "libmingwex.a", "libucrt.a", "libkernel32.a"
        glue = _written(platform.folder / "image_base.c", IMAGE_BASE)
        sources = [*sources, glue, *(MINGW / "lib" / name for name in runtime)]
    built = platform.folder / output.name  # with side files
    caches = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(CACHE / "zig"))
    _run(*compiler, "-shared", *sources, "-o", built, env=os.environ | caches)
    shutil.copy(built, output)
