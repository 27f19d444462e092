"""Installed as tts_cli.completions. Each script asks `tts completions --complete` what fits."""
