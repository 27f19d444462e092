"""What pyproject.toml cannot say: the optional C kernels, and where the completion scripts go."""

from glob import glob

from setuptools import Extension, find_packages, setup

kernels = Extension(
    "engines.native._kernels",
    sources=sorted(glob("engines/native/*.c")),
    depends=sorted(glob("engines/native/*.h")),
    extra_compile_args=["-std=gnu11", "-O3", "-fno-trapping-math", "-fno-math-errno", "-pthread"],
    extra_link_args=["-pthread"],
    libraries=["m"],
    optional=True,  # without a compiler, tts runs on torch's kernels
)
setup(
    ext_modules=[kernels],
    packages=[*find_packages(include=["tts_cli*", "engines*"]), "tts_cli.completions"],
    package_dir={"tts_cli.completions": "completions"},
)
