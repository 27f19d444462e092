"""A command whose help is in sections, and which knows other speech tools' flags."""

import click

from tts_cli.commands import flags

FEW = 14  # options, which need no sections
SECTIONS = {  # an option stands in the first that names it, or else among the common ones
    "Common": ("output", "file", "voice", "lang", "speed", "engine"),
    "The text": ("input_format", "layout", "encoding", "chapters", "from", "everything", "verbatim"),
    "How it is read": flags.READING,
    "Cloning and designing a voice": (*flags.CLONING, "instruct"),
    "The audio": ("audio_device", *flags.AUDIO, *flags.ENHANCING, *flags.TAGS, "subtitles", "timings"),
    "Checking and long runs": ("dry_run", "preview", *flags.LISTENING, "resume", "keep", "redo"),
    "The model": ("model", *flags.MODEL, "keep_warm"),
    "Scripts and messages": ("events", *flags.COMMON),
}
FOREIGN = (  # the flags of say, espeak, piper and Coqui, ours for each, and how that is used
    ("-r --rate --wpm", "speed", "--speed, a multiplier: 1.2 is a fifth faster"),
    ("-s", "speed", "--speed 1.2 for a faster pace, or -v NAME/SPEAKER for a Piper speaker"),
    ("--length-scale", "speed", "--speed, which goes the other way: 1.2 is faster"),
    ("-a --amplitude", "volume", "--volume, a multiplier, or --audio-device for a sound output"),
    ("-p --pitch", "voice", "another --voice, as the pitch is the voice's own"),
    ("-g --sentence-silence", "sentence_pause", "--sentence-pause SECONDS"),
    ("-w --output-file --out-path --out", "output", "-o FILE"),
    ("--stdout", "output", "-o -"),
    ("--output-raw", "output", "-o - --format pcm"),
    (
        "-d --output-dir",
        "output",
        "`tts batch FILE -o DIR` for a file a line, or --audio-device for a sound output",
    ),
    ("-i --input-file", "file", "-f FILE"),
    ("--stdin", "file", "-f -, or no text at all"),
    ("--text", "text", 'the text itself, with no flag: tts speak "Hello there."'),
    ("--voices --list-voices --list-speaker-idxs", "voice", "`tts voices`"),
    ("--list-models", "model", "`tts models`"),
    ("--speaker --speaker-idx", "voice", "-v NAME, or -v NAME/SPEAKER for a Piper speaker"),
    ("--speaker-wav", "speaker_file", "--speaker-file"),
    ("--language --language-idx", "lang", "--lang"),
    ("--model-name --model-path", "model", "-m"),
    ("-c --config", "model", "-m VOICE.onnx, with its .onnx.json beside it"),
    ("--noise-scale", "settings", "--set noise_scale=X"),
    ("--noise-w --noise-w-scale", "settings", "--set noise_w=X"),
    ("--cuda --use-cuda", "device", "--device cuda"),
    ("--file-format", "format", "--format, or the extension after -o"),
    ("--data-format", "sample_format", "--sample-format and --sample-rate"),
    ("--bit-rate", "bitrate", "--bitrate"),
    ("-b", "encoding", "--encoding"),
)


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            typed = error.option_name.replace("_", "-")
            own = {param.name for param in self.params}
            for theirs, ours, usage in FOREIGN:
                if typed in theirs.split() and ours in own:
                    ctx.fail(f"No such option {error.option_name!r}. Use {usage}.")
            raise

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = (param for param in self.params if isinstance(param, click.Option))
        records = {option.name: option.get_help_record(ctx) for option in options}
        left = {name: record for name, record in records.items() if record}
        if len(left) <= FEW:
            return super().format_options(ctx, formatter)
        sections = {
            title: [left.pop(name) for name in names if name in left] for title, names in SECTIONS.items()
        }
        sections["Common"] += left.values()
        sections["Scripts and messages"].append(("-h, --help", "Show this message and exit."))
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows, col_max=24)
