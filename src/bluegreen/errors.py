"""The one error that means "the input is wrong, and here is how to mend it"."""

import difflib
from collections.abc import Iterable
from importlib.util import find_spec


class InputError(ValueError):
    """Bad input. The message names the file, the cause and the fix."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names joined for a message, cut short when there are many."""
    texts = [str(name) for name in names]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def suggestion(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    by_folded = {str(option).casefold(): str(option) for option in known}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"Choose from: {listing(by_folded.values(), 24)}." if by_folded else ""


def require_extra(extra: str, *modules: str, proviso: str = "") -> None:
    if not all(map(find_spec, modules)):
        need = f'This needs the extra "{extra}". {proviso}'.strip()
        raise InputError(f'{need} In bluegreen\'s folder, run: pip install ".[{extra}]"')


def require_choice(what: str, value: object, known: Iterable[object]) -> None:
    options = list(known)
    if value not in options:
        raise InputError(f"Unknown {what} '{value}'. {suggestion(value, options)}")


def require_used(setting: str, value: object, needs: str, needed: object) -> None:
    """A setting takes effect or is refused. None, False and what is empty count as not given."""

    def is_given(given: object) -> bool:
        return bool(given) if isinstance(given, bool | str | list | tuple | dict) else given is not None

    if is_given(value) and not is_given(needed):
        raise InputError(f"Without {needs}, {setting} would have no effect. Add the one, or leave out the other.")
