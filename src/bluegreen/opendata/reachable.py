"""Which sources can be reached from here."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import requests

from bluegreen.opendata.sources import Mirrors, OpenSource, sources_with
from bluegreen.opendata.web import HEADERS

_PATIENCE_S = 5


def check_sources(mirrors: Mirrors | None = None) -> pd.DataFrame:
    """Ask each source of open data for a few bytes, to see which can be reached.

    Args:
        mirrors: Other addresses by source, as under `[open_data]` in a study. None tries the usual ones.

    Returns:
        A data frame with a row for each source: whether it was `reached`, its `answer`, and its address and licence.
    """
    sources = sources_with(mirrors)
    with ThreadPoolExecutor(len(sources)) as threads:
        rows = list(threads.map(_tried, sources.values()))
    return pd.DataFrame(rows, pd.Index(sources, name="source")).reset_index()


def _tried(source: OpenSource) -> dict[str, object]:
    start = time.monotonic()
    answer = _folder_answer(source) if source.is_local else answer_to(source, source.probe)
    seconds = round(time.monotonic() - start, 1)
    return {
        "reached": answer == "ok",
        "answer": answer,
        "seconds": seconds,
        "address": source.address,
        "licence": source.licence,
    }


def _folder_answer(source: OpenSource) -> str:
    return "ok" if any(Path(source.address).glob("*")) else "an empty folder"


def answer_to(source: OpenSource, name: str) -> str:
    """One short try, with no waiting."""
    headers = HEADERS | ({"Range": "bytes=0-99"} if source.has_files else {})
    try:
        with requests.get(source.at(name), headers=headers, timeout=_PATIENCE_S, stream=True) as answer:
            if not answer.ok:
                return f"{answer.status_code} {answer.reason}"
            return (
                "a web page in place of data" if next(answer.iter_content(100), b"").lstrip().startswith(b"<") else "ok"
            )
    except requests.Timeout:
        return f"no answer in {_PATIENCE_S} s"
    except requests.RequestException:
        return "no connection"
