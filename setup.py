"""Only the C kernels are described here. They are optional: without a compiler, tts runs on torch's."""

from glob import glob

from setuptools import Extension, setup

kernels = Extension(
    "engines.native._kernels",
    sources=sorted(glob("engines/native/*.c")),
    depends=sorted(glob("engines/native/*.h")),
    extra_compile_args=["-std=gnu11", "-O3", "-fno-trapping-math", "-fno-math-errno", "-pthread"],
    extra_link_args=["-pthread"],
    libraries=["m"],
    optional=True,
)
setup(ext_modules=[kernels])
