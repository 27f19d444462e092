"""How much of a long sentence's work Kokoro does before its first live sound, and whether a gap follows."""
# ruff: noqa: E501

import argparse
import statistics
from time import perf_counter

import jiwer
import numpy as np

import tts_cli
from tests.support import kokoro
from tts_cli.config.settings import Settings
from tts_cli.models.fetch import Fetcher
from tts_cli.models.store import ModelStore
from tts_cli.planning.plan import make_plan
from tts_cli.text.words import plain_words

VOICES = "af_heart", "bm_george", "am_michael", "bf_emma"
SENTENCES = [  # of 25 words each; the first ten have no comma
    "The old fisherman walked slowly down to the beach every morning before sunrise to check whether the storm had damaged any of his wooden boats.",
    "Nobody in the village could remember a winter that had lasted so long or a spring that had brought so much water down the hills.",
    "We had to go up to the top of the hill so that we could see if the bus was on its way to us.",
    "Several independent laboratories recently published surprisingly similar measurements suggesting that ordinary household plants remove considerably less pollution from indoor air than advertisements would usually claim.",
    "She opened the heavy door at the end of the corridor and found a small room full of maps that no one had ever used.",
    "Would you be kind enough to tell me which of these trains goes to the airport and how long the journey will take this evening?",
    "My grandmother kept a small garden behind the house where she grew tomatoes and beans for the whole family until she was too frail to.",
    "The committee decided after a long and difficult meeting that the new bridge should be built further down the river than anyone had first planned.",
    "If you press the green button on the left side of the machine and wait for the light you will hear the water start running.",
    "Children who read for pleasure every day tend to learn new words much faster than those who only open a book when they are told.",
    "However, the results of the second experiment were so different from the first that the team agreed to start again with a much larger sample.",
    "When the rain finally stopped, we packed our bags, locked the cabin, and began the long walk back to the road where we had parked.",
    "He had never seen the ocean before that summer, and he stood on the cliff for an hour without saying a word to his brother.",
    "Yes, I did call the office this morning to ask about your parcel, but the woman who answered could not find it on her list.",
    "The museum on the far side of the park is closed on public holidays, although its gardens stay open to visitors until the sun sets.",
    "First, heat the oil in a large pan, then add the onions and stir them gently until they are soft and have started to brown.",
    "Doctors say that a short walk after dinner, even at a gentle pace, can help you sleep better and feel more rested the next day.",
    "The orchestra played the final movement so quietly that the people in the back rows leaned forward, afraid of missing even one of the notes.",
    "Please remember to switch off the lights, close all the windows, and leave the key with the porter if you are the last one out.",
    "Long before anyone thought of building a city here, traders crossed the valley with salt and cloth, following a path that you can still see.",
]


def live(text, **options):
    """The audio, the seconds until its first sound, and the longest that a listener would then wait for more."""
    chunks = []
    lateness = []
    started = perf_counter()
    for chunk in tts_cli.stream(text, **options):
        lateness.append(perf_counter() - started - sum(map(len, chunks)) / chunk.sample_rate)
        chunks.append(chunk.samples)
    return np.concatenate(chunks), lateness[0], max(lateness) - lateness[0]


def word_errors(clips, rate):
    request = make_plan(Settings.of({"model": str(kokoro.folder())})).request
    listener = ModelStore().listener(Fetcher().recognizer(request), request)
    said, heard = [], []
    for text, samples in clips:
        said.append(" ".join(plain_words(text)))
        heard.append(" ".join(plain_words(listener.transcribe(samples, rate, "en").text)))
    found = jiwer.process_words(said, heard)
    return found.substitutions + found.deletions + found.insertions


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.opening", description=__doc__)
    parser.add_argument("--listen", action="store_true", help="also count Whisper's word errors")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--voices", nargs="+", default=VOICES, help="they take the sentences in turn")
    given = parser.parse_args()
    options = {"model": str(kokoro.folder()), "threads": given.threads}
    tts_cli.synthesize(SENTENCES[0], **options)
    rows, sliced, wholes = [], [], []
    for number, text in enumerate(SENTENCES):
        options["voice"] = given.voices[number % len(given.voices)]
        started = perf_counter()
        whole = tts_cli.synthesize(text, **options)
        work = perf_counter() - started
        samples, first, gap = live(text, **options)
        total = perf_counter() - started - work
        rows.append(
            (work, first, first / work, gap, total / work, len(samples) / whole.sample_rate - whole.seconds)
        )
        sliced.append((text, samples))
        wholes.append((text, whole.samples))
    measures = {
        "The whole sentence's work": "{:.2f} s",
        "First live sound": "{:.2f} s",
        "Its share of that work": "{:.0%}",
        "Gap after it": "{:.2f} s",
        "Work in slices, over the whole's": "{:.2f}x",
        "Length added": "{:.2f} s",
    }
    print("| Measure | Median | Most |\n|---|---|---|")
    for (name, form), values in zip(measures.items(), zip(*rows, strict=True), strict=True):
        print(
            f"| {name} | {form.format(statistics.median(values))} | {form.format(max(values))} |", flush=True
        )
    if given.listen:
        errors = [word_errors(clips, whole.sample_rate) for clips in (sliced, wholes)]
        words = sum(len(text.split()) for text in SENTENCES)
        print(
            f"\nIn {words} words, Whisper hears {errors[0]} errors live, and {errors[1]} in whole sentences."
        )


if __name__ == "__main__":
    main()
