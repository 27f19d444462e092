"""Remake tests/golden from the makers' packages: python -m tests.oracle.remake_golden"""

import tempfile
from pathlib import Path

from tests.support import pocket
from tests.support.outside import GOLDEN, STRIDE, ask


def remake_pocket(scratch):
    for name, (pack, changes) in pocket.TINY.items():
        job = {"pack": name, "folder": scratch / name, "changes": changes}
        pocket.write_tokenizer(scratch / name)
        layout = ask("pocket", "layout", GOLDEN / f"pocket-{name}-layout.safetensors", **job)["json"]
        cases = pocket.cases(pack, pocket.build(pack, layout, scratch / name))
        ask("pocket", "answers", GOLDEN / f"pocket-{name}.safetensors", **job, cases=cases, stride=STRIDE)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        remake_pocket(Path(folder))
