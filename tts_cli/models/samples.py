"""A line for each of several voices to say, planned before any is fetched or loaded."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from engines import notices
from engines.contract import HubFile
from engines.errors import MissingExtraError, RequestError
from engines.storage import hub
from tts_cli.config.reading import open_text
from tts_cli.config.settings import Settings
from tts_cli.models.listings import Row
from tts_cli.planning.plan import Plan, make_plan
from tts_cli.voices.sample_lines import sample_line

LONGEST_STEM = 60  # characters, of up to four bytes each


@dataclass(frozen=True)
class Sample:
    row: Row  # of `listings.voices`
    text: str
    plan: Plan
    downloads: list[HubFile]  # as they were when it was planned
    stem: str  # of its file; no other sample has it


def plan_samples(rows: Iterable[Row], text: str | None, settings: Settings) -> list[Sample]:
    """Those on disk come first. With no `text`, each has a line in its own language."""
    samples = []
    stems: set[str] = set()
    lacking = []
    for row in rows:
        language = row["language"] if row["language"] != "auto" else row["native_language"] or "en"
        line = sample_line(language) if text is None else text
        beginning = open_text(line, settings).sample
        own = settings.with_typed(engine=row["engine"], model=row["model"], voice=row["name"])
        if text is None or "lang" in settings.typed:
            own = own.with_typed(lang=row["language"])
        try:
            plan = make_plan(own, beginning)
        except MissingExtraError as error:
            lacking.append(error)
            continue
        except RequestError as error:
            raise RequestError(f"Cannot try {row['name']}. {error}") from error
        downloads = hub.missing([*plan.choice.sources, *plan.choice.model.preflight])
        samples.append(Sample(row, line, plan, downloads, _free_stem(row, stems)))
    for each in lacking:
        if not samples:
            raise each
        notices.warn("voice", f"Some voices are left out: {each}")
    return sorted(samples, key=lambda sample: bool(sample.downloads))


def download_bytes(samples: Iterable[Sample]) -> int:
    """A file that several voices share counts once."""
    return sum(file.size for file in {file for sample in samples for file in sample.downloads})


def _free_stem(row: Row, taken: set[str]) -> str:
    wanted = re.sub(r"[^\w+-]+", "-", f"{row['engine']}-{row['name']}")[:LONGEST_STEM]
    stem, number = wanted, 1
    while stem.casefold() in taken:
        number += 1
        stem = f"{wanted}-{number}"
    taken.add(stem.casefold())
    return stem
