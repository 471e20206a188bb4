"""What every tab asks for twice a second, and learns all changes by."""

from typing import Any

from bluegreen.editing.slots import SLOTS, entries
from bluegreen.errors import InputError
from bluegreen.study.toml_file import read_keys
from bluegreen.workbench.desk import Desk
from bluegreen.workbench.jobs import Job
from bluegreen.workbench.messages import both, of_error
from bluegreen.workbench.stamps import TOPICS


def state_of(desk: Desk) -> dict[str, Any]:
    keys = {}
    problem = None
    has_study = desk.file.exists()
    try:
        keys = read_keys(desk.file) if has_study else {}
    except InputError as error:
        problem = of_error(error, desk.folder)
    stamps = {topic: desk.stamp(topic, keys) for topic in (*TOPICS, "folder")}
    desk.forget_outdated(stamps)
    undo, redo = desk.history.next_labels()
    running = [job for job in desk.jobs.unfinished() if job.is_running and job.lane == "study"]
    return {
        "folder": str(desk.folder),
        "has_study": has_study,
        "problem": problem,
        "keys": keys,
        "entries": list(map(vars, entries(keys))),
        "slots": {name: vars(slot) for name, slot in SLOTS.items()},
        "stamps": stamps,
        "undo": undo,
        "redo": redo,
        "work": progress_of(running[0], desk) if running else None,
    }


def progress_of(job: Job, desk: Desk) -> dict[str, Any] | None:
    if (progress := job.progress) is None:
        return None
    return {"label": both(progress.label, desk.folder), "done": progress.done, "total": progress.total}
