#!/usr/bin/env bash
# Install the makers' packages into .venv-oracle, for the full-size tests and the benchmarks.
# They get an environment of their own because qwen-tts pins an old transformers.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/venv.sh

make_venv .venv-oracle
.venv-oracle/bin/pip install --quiet pocket-tts==4.0.1 supertonic==1.3.1 transformers==4.57.3 \
  accelerate conformer==0.3.2 diffusers==0.29.0 einops inflect kokoro-onnx==0.6.1 librosa misaki==0.9.4 \
  omegaconf onnx onnxruntime pyloudnorm pyyaml soundfile sox unidecode \
  cn2an fugashi jaconv jieba mojimoji ordered-set pykakasi==2.3.0 pypinyin unidic-lite
.venv-oracle/bin/pip install --quiet --no-deps qwen-tts==0.1.1 resemble-perth==1.0.1 s3tokenizer==0.3.0 soprano-tts==0.2.0
# Parler needs a still older transformers, so it has a folder that its oracle puts first on the path.
.venv-oracle/bin/pip install --quiet --no-deps --upgrade --target .venv-oracle/parler \
  parler-tts==0.2.3 descript-audio-codec==1.0.0 transformers==4.46.1 tokenizers==0.20.3
# MOSS-SoundEffect takes only the class that saves and loads its codec from audiotools.
.venv-oracle/bin/pip install --quiet --no-deps --upgrade --target .venv-oracle/soundeffect \
  descript-audiotools==0.7.2 ftfy==6.3.1 wcwidth
# CosyVoice has the transformers that it pins, as its users report that newer ones garble its speech.
.venv-oracle/bin/pip install --quiet --no-deps --upgrade --target .venv-oracle/cosyvoice3 \
  transformers==4.51.3 tokenizers==0.21.4 x-transformers==2.11.24 einx==0.3.0 frozendict loguru \
  HyperPyYAML==1.2.3 'ruamel.yaml<0.19' openai-whisper==20250625 tiktoken
# The large MOSS models need transformers 5.
.venv-oracle/bin/pip install --quiet --no-deps --upgrade --target .venv-oracle/moss \
  transformers==5.0.0 huggingface_hub==1.3.4 httpx==0.28.1 httpcore==1.0.9 h11==0.16.0 anyio==4.12.1
# Only torchaudio's Python is used, and its compiled part does not load beside this torch.
.venv-oracle/bin/pip install --quiet --no-deps torchaudio==2.11.0
rm -f .venv-oracle/lib/*/site-packages/torchaudio/lib/*.so
