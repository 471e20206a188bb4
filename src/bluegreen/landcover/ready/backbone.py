"""The ready network: a head that ships with the package, on a published backbone that is fetched once."""

import os
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from bluegreen import progress
from bluegreen.errors import InputError
from bluegreen.files import PathLike, sha256_of

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

NAME = "facebook/dinov2-small"
_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_FILE = "model.safetensors"
_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_PROVIDERS = ("CUDAExecutionProvider", "DmlExecutionProvider", "CPUExecutionProvider")  # the best first


class NoBackboneError(InputError):
    """It could not be downloaded. Samples can do without it."""


def find_weights(folder: PathLike | None) -> Path:
    """The checked file: in the folder, or in the one that BLUEGREEN_BACKBONE names, or else from the hub."""
    folder = folder or os.environ.get("BLUEGREEN_BACKBONE")
    if not folder:
        return _downloaded()
    path = Path(folder) if Path(folder).is_file() else Path(folder) / _FILE
    if not path.is_file():
        raise InputError(f"{folder} holds no {_FILE}. Put that of {NAME} there, or name no folder to have it fetched.")
    if sha256_of(path) != _SHA256:
        raise InputError(f"{path} is not the whole {_FILE} of {NAME}. Copy it again.")
    return path


def _downloaded() -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    kept = try_to_load_from_cache(NAME, _FILE, revision=_REVISION)
    if isinstance(kept, str) and sha256_of(Path(kept)) == _SHA256:
        return Path(kept)
    try:
        with progress.announced(f"Downloading {NAME} (88 MB, first use only)"):
            path = Path(hf_hub_download(NAME, _FILE, revision=_REVISION, force_download=isinstance(kept, str)))
    except Exception as error:  # the client's errors have no common parent, and differ between its versions
        raise _not_downloaded(type(error).__name__) from error
    if sha256_of(path) != _SHA256:
        path.resolve().unlink()
        path.unlink(missing_ok=True)
        raise _not_downloaded("what came is another file")
    return path


def _not_downloaded(cause: str) -> NoBackboneError:
    return NoBackboneError(
        f"The ready model needs {NAME} (88 MB), which could not be downloaded ({cause}). Try again, or set HF_ENDPOINT "
        f"to a mirror, or BLUEGREEN_BACKBONE to a folder with its {_FILE}. Training samples work without it."
    )


@lru_cache(maxsize=1)
def open_network(weights: Path, threads: int) -> "InferenceSession":
    import onnxruntime
    from safetensors.numpy import load_file

    onnxruntime.disable_telemetry_events()
    graph = files(__package__).joinpath("network_1.onnx").read_bytes()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # other threads have work for the cores
    tensors = {f"backbone.{name.replace('.', '-')}": values for name, values in load_file(weights).items()}
    # The graph stops before the last layers, and the runtime refuses weights that it does not name.
    names = [name for name in tensors if name.encode() in graph]
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(tensors[name]) for name in names]
    options.add_external_initializers(names, values)
    providers = [each for each in _PROVIDERS if each in onnxruntime.get_available_providers()]
    return onnxruntime.InferenceSession(graph, options, providers)
