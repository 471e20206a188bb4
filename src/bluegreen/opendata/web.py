"""Requests that say who asks, wait when they are told to, and fail with a reason."""

import json
import time
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlparse

import requests

from bluegreen import progress
from bluegreen.errors import InputError
from bluegreen.version import __version__

Answer = TypeVar("Answer")
PAUSES_S = (2.0, 10.0, 30.0)
HEADERS = {"User-Agent": f"bluegreen/{__version__} (Python package for urban green and water)"}
_TIMEOUTS_S = (15, 240)  # to connect, and to wait for more. Overpass may think for 180
_LONGEST_WAIT_S = 120
_BUSY = (429, 500, 502, 503, 504)
_MOST_JSON_BYTES = 500_000_000
PIECE = 2**14  # bytes


class SourceError(InputError):
    """A source gave no usable answer. What does not need it can go on."""


class MissingError(SourceError):
    """It has no such file, as for a tile of open sea."""


class NothingThereError(SourceError):
    """It answered, and has nothing of use for the place."""


class NotDataError(Exception):
    """An error page that came as if all were well. Like a busy answer, it often passes."""


def ask(
    url: str, read: Callable[[requests.Response], Answer], headers: Callable[[], dict] = dict, **options: Any
) -> Answer:
    """`options` are those of `requests`. With `data`, it is a POST. `headers` are made anew for each try."""
    host = urlparse(url).netloc.rpartition("@")[2]
    for number, pause in enumerate((*PAUSES_S, None)):
        try:
            method = "POST" if "data" in options else "GET"
            with requests.request(
                method, url, headers=HEADERS | headers(), timeout=_TIMEOUTS_S, stream=True, **options
            ) as answer:
                if answer.ok:
                    return read(answer)
                reason = f"{answer.status_code} {answer.reason}"
                if answer.status_code not in _BUSY:
                    kind = MissingError if answer.status_code == requests.codes.not_found else SourceError
                    raise kind(f"{host} answered {reason} for {urlparse(url).path}.")
                asked = answer.headers.get("Retry-After", "")
                if pause is not None and asked.isdecimal():
                    pause = max(pause, int(asked)) if int(asked) <= _LONGEST_WAIT_S else None
        except NotDataError:
            reason = "an error page in place of data"
        except requests.ConnectionError as error:
            reason = "no connection"
            if number:  # offline, or barred. Waiting will not mend that
                raise SourceError(f"{host} cannot be reached.") from error
        except requests.RequestException:
            reason = "an answer that broke off"
        if pause is None:
            break
        with progress.step(f"Waiting {pause:.0f} s for {host}, after {reason}"):
            time.sleep(pause)
    raise SourceError(f"{host} kept giving {reason}.")


def as_json(answer: requests.Response) -> Any:
    content = bytearray()
    for piece in answer.iter_content(PIECE):
        content += piece
        if len(content) > _MOST_JSON_BYTES:
            raise SourceError(f"An answer is over {_MOST_JSON_BYTES // 10**6} MB. Take a smaller area.")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise NotDataError from error
