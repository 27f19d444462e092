"""The languages whose readings come from dictionaries too large to install for everyone. Each has an extra."""

from importlib.util import find_spec

MODULES = {"ja": ("pyopenjtalk",), "zh": ("opencc", "pypinyin", "rjieba")}  # by the extra's name


def is_installed(extra: str) -> bool:
    """It imports nothing."""
    return all(map(find_spec, MODULES[extra]))


def install_command(extra: str) -> str:
    return f'pip install "tts-cli[{extra}]"'
