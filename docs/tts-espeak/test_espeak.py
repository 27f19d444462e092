from tts_cli.testing import Conformance


class TestEspeak(Conformance):
    options = {"engine": "espeak"}  # noqa: RUF012
