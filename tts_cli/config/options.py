"""The table of options. One row serves the flag, its TTS_* variable, its config key and the Python API."""

from engines.setting import Setting
from tts_cli.text import formats

FORMATS = ("wav", "aiff", "flac", "ogg", "opus", "mp3", "m4a", "m4b", "aac", "pcm", "ulaw", "alaw")
INPUT_FORMATS = tuple(formats.FORMATS)

_OPTIONS = (
    Setting("input_format", str, "The text's format, where no extension names it.", choices=INPUT_FORMATS),
    Setting("everything", bool, "Leave out nothing that has words: code, notes, menus, labels."),
    Setting("lexicon", str, "A file of pronunciations: `written = spoken`, one a line. Several add up."),
    Setting("dialogue_voice", str, "The voice for quotations. --cast then takes those given to a name."),
    Setting("sentence_pause", float, "The gap between sentences; 0.4 by default.", bounds=(0, 60)),
    Setting("paragraph_pause", float, "The gap between paragraphs; 0.8 by default.", bounds=(0, 60)),
    Setting("encoding", str, "The text's encoding, if the guess is wrong."),
    Setting("engine", str, "An engine from `tts engines`. Rarely needed: the other flags choose it."),
    Setting("model", str, "A name from `tts models`, a hub repo id, or a local folder or file."),
    Setting("voice", str, "A name from `tts voices`, or ENGINE:NAME."),
    Setting("speaker_file", str, "A clip of the voice to clone."),
    Setting("speaker_text", str, "What the clip says; this gives a closer clone."),
    Setting("transcribe", bool, "Write --speaker-text by listening to the clip."),
    Setting("clip", str, "The part of --speaker-file to clone, such as 12-24 or 1:05-1:17."),
    Setting("denoise", bool, "Take the noise out of --speaker-file before it is cloned."),
    Setting("lang", str, "The language: de, de-DE or German; auto where the engine has it."),
    Setting("instruct", str, "A style for a preset or cloned voice, or the description of a new voice."),
    Setting("speed", float, "Pace, as a multiplier; the pitch is kept.", bounds=(0.25, 4)),
    Setting("volume", float, "Amplitude, as a multiplier: 0.5 is 6 dB quieter.", bounds=(0, 4)),
    Setting("seed", int, "The same seed gives the same audio.", bounds=(0, 2**64 - 1)),
    Setting("temperature", float, "Randomness; 0 is none.", bounds=(0, 5)),
    Setting("device", str, "Where the model runs.", choices=("auto", "cpu", "cuda", "mps")),
    Setting("precision", str, "How the weights are held.", choices=("auto", "fp32", "bf16", "int8")),
    Setting("threads", int, "CPU threads; by default, one for each fast core.", bounds=(1, 256)),
    Setting("preview", float, "Stop after this many seconds of audio.", bounds=(0.01, 86_400)),
    Setting("verify", bool, "Listen to each segment, and make it again if words are missing or added."),
    Setting("recognizer", str, "The model that listens; whisper-base by default, or whisper-small."),
    Setting("enhance", bool, "Add the high sounds that the voice lacks, for audio at 48 kHz."),
    Setting("enhancer", str, "The model for --enhance and --denoise: lavasr, or a local folder."),
    Setting("verbatim", bool, "Add nothing: one segment as typed, no guards, the audio as it was made."),
    Setting("format", str, "The audio format, where no extension names it.", choices=FORMATS),
    Setting("sample_rate", int, "In Hz; by default, the model's.", bounds=(4000, 192_000)),
    Setting("sample_format", str, "For WAV and PCM; s16 by default.", choices=("s16", "f32", "ulaw", "alaw")),
    Setting("bitrate", str, "For MP3, Opus and AAC, such as 64k."),
    Setting("loudness", float, "Bring each file to this loudness, such as -16.", bounds=(-50, -5)),
    Setting("preset", str, "Meet ACX's technical rules, and measure each file.", choices=("acx",)),
    Setting("caption_words", int, "At most this many words in a cue of --subtitles.", bounds=(1, 100)),
    Setting("keep_warm", str, "Leave the model loaded in the background for this long, such as 10m."),
    Setting("audio_device", str, "The sound output, by number or part of its name."),
    Setting("host", str, "The address to listen on; 127.0.0.1 by default."),
    Setting("port", int, "8000 by default; 0 takes any that is free.", bounds=(0, 65_535)),
    Setting("api_key", str, "The key that clients must send. Needed beyond this machine."),
    Setting("wyoming", int, "Also serve Home Assistant on this port, usually 10200.", bounds=(0, 65_535)),
    Setting("wyoming_host", str, "The address for --wyoming, which has no key; 127.0.0.1 by default."),
    Setting("allow_downloads", bool, "Let requests download listed models and voices."),
    Setting("max_models", int, "How many models stay loaded; 2 by default.", bounds=(1, 64)),
    Setting("offline", bool, "Use only what is on disk."),
    Setting("json", bool, "Print results as JSON, one object a line."),
    Setting("quiet", bool, "Print only warnings and errors."),
)
OPTIONS = {option.name: option for option in _OPTIONS}


def flag(name: str) -> str:
    return "--set" if name == "settings" else "--" + name.replace("_", "-")
