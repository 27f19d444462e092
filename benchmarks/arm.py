"""Estimate the ARM kernels' inner loops on cores that we do not have, by llvm-mca. Prints Markdown.

A loop is a block of the compiler's output that jumps back to its own start. Its data are taken to be in cache.
"""

import argparse
import re
import runpy
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.support.outside import ROOT

BRANCH = re.compile(r"(b\.?(eq|ne|c[sc]|h[si]|l[oste]|g[te]|mi|pl|v[sc])|[ct]bn?z)\b")
PRODUCTS = {"smmla": 32, "sdot": 16, "smull": 8, "smlal": 8, "fmla": 4}  # multiply-adds in each
FEWEST_PRODUCTS = 12  # instructions, below which a loop only finishes off a few rows


class Target(NamedTuple):
    source: str
    instruction: str  # that does the work, and sets the peak
    cores: tuple[str, ...]


TARGETS = [  # a Neoverse N1 is a Cortex-A76, which LLVM itself takes for an A57
    Target("kernel_neon.c", "smlal", ("cortex-a72",)),
    Target("kernel_dotprod.c", "sdot", ("neoverse-n1", "neoverse-v2")),
    Target("kernel_i8mm.c", "smmla", ("neoverse-n2", "neoverse-v2")),
    Target("convolve_neon.c", "fmla", ("cortex-a72", "neoverse-n1", "neoverse-v2")),
]


def loops(compiler, source):
    """The instructions of each."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "kernel.s")
        subprocess.run([*compiler, "-g0", "-w", "-S", source, "-o", output], check=True)
        lines = [line.partition("//")[0].strip() for line in output.read_text().splitlines()]
    block = []  # with no way out but a conditional one
    for line in filter(None, lines):
        block.append(line)
        label = line.split()[-1] + ":"
        if BRANCH.match(line) and label in block:
            body = block[block.index(label) :]
            yield [label, *(each for each in body if not each.startswith((".", "#")))]
            block = []
        elif line.split()[0] in ("b", "bl", "br", "ret"):
            block = []


def cycles(instructions, core, mca):
    """For each time round."""
    command = [mca, "-mtriple=aarch64", f"-mcpu={core}", "-mattr=+i8mm,+dotprod", "-iterations=100"]
    report = subprocess.check_output(command, input="\n".join(instructions), text=True)
    return int(re.search(r"Total Cycles:\s+(\d+)", report)[1]) / 100


def peak(instruction, core, mca):
    """Instructions a cycle, when there is nothing else to do."""
    shapes = {"smlal": "v{}.8h, v30.8b, v31.8b", "fmla": "v{}.4s, v30.4s, v31.4s"}
    operands = shapes.get(instruction, "v{}.4s, v30.16b, v31.16b")
    return 24 / cycles([f"{instruction} {operands.format(n)}" for n in range(24)], core, mca)


def count(instructions, name):
    names = ("smlal", "smull") if name == "smlal" else name
    return sum(line.startswith(names) for line in instructions)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.arm", description=__doc__)
    parser.add_argument("--sources", type=Path, default=ROOT / "engines/native/csrc")
    parser.add_argument("--gcc", action="store_true", help="in place of zig, which builds the wheels")
    parser.add_argument("--mca", default="llvm-mca-19")
    options = parser.parse_args()
    setup = runpy.run_path(ROOT / "setup.py")
    compiler = setup["zig"]("manylinux_2_17_aarch64")
    if options.gcc:
        compiler = ["aarch64-linux-gnu-gcc", *setup["FLAGS"]]
    print(
        "| Source | Core | Products in the loop | Multiply-adds a cycle | Of the peak |\n|---|---|---|---|---|"
    )
    for source, instruction, cores in TARGETS:
        found = list(loops(compiler, options.sources / source))
        for core in cores:
            best = peak(instruction, core, options.mca)
            slowest = {}  # among the loops of each size
            for loop in found:
                products = count(loop, instruction)
                if products >= FEWEST_PRODUCTS and not count(loop, "fdiv"):  # which would be an activation
                    slowest[products] = max(slowest.get(products, 0), cycles(loop, core, options.mca))
            for products, taken in sorted(slowest.items()):
                rate = products / taken
                print(
                    f"| {source} | {core} | {products} {instruction} "
                    f"| {rate * PRODUCTS[instruction]:.1f} | {rate / best:.0%} |"
                )


if __name__ == "__main__":
    main()
