"""The server's addresses."""

import asyncio
import json
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from bluegreen.editing import arrivals
from bluegreen.errors import InputError
from bluegreen.progress import Cancelled
from bluegreen.workbench.desk import Desk
from bluegreen.workbench.jobs import Job
from bluegreen.workbench.messages import of_error, of_note
from bluegreen.workbench.state import progress_of, state_of

STATIC = Path(str(files("bluegreen.workbench"))) / "static"
MAX_BODY_BYTES = 20_000_000  # a plan of thousands of lots
_PATIENCE_S = 0.4  # for an answer, after which the page gets its progress and asks again
# A report runs its own scripts, as a stranger to the workbench.
_OF_RESULTS = (
    "sandbox allow-scripts allow-downloads allow-popups allow-modals; default-src 'none'; img-src data: blob:; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; font-src data:; frame-ancestors 'self'"
)


def application(desk: Desk, token: str) -> Starlette:
    def page(request: Request) -> Response:
        return HTMLResponse((STATIC / "index.html").read_text("utf-8").replace("TOKEN", token))

    routes = [
        Route("/state", _state),
        Route("/ask/{name}", _ask, methods=["POST"]),
        Route("/edit/{name}", _edit, methods=["POST"]),
        Route("/cancel", _cancel, methods=["POST"]),
        Route("/retry", _retry, methods=["POST"]),
        Route("/arrivals/{batch}/{name:path}", _arrive, methods=["PUT"]),
        Route("/tiles/{key}/{level:int}/{column:int}/{row:int}", _tile),
        Route("/results.zip", _all_results),
        Route("/results/{name:path}", _result),
        Mount("/static", StaticFiles(directory=STATIC)),
    ]
    app = Starlette(routes=[Route("/", page), Mount(f"/{token}", routes=routes)])
    app.state.desk = desk
    return app


def _state(request: Request) -> Response:
    return _json(state_of(request.app.state.desk))


async def _ask(request: Request) -> Response:
    desk: Desk = request.app.state.desk
    arguments = await _arguments(request)
    if not await run_in_threadpool(desk.is_loaded.wait, _PATIENCE_S):
        return _json({"status": "working", "progress": None})
    from bluegreen.workbench.catalogue import QUESTIONS

    if (question := QUESTIONS.get(request.path_params["name"])) is None:
        raise HTTPException(404)
    job = await run_in_threadpool(lambda: desk.job(question, **arguments))
    await asyncio.wait([asyncio.wrap_future(job.outcome)], timeout=_PATIENCE_S)
    if not job.outcome.done():
        return _json({"status": "working", "progress": progress_of(job, desk)})
    return await run_in_threadpool(_reply, desk, job)


def _reply(desk: Desk, job: Job) -> Response:
    """With its topic, by whose stamp the page knows when to ask again."""
    answer, error, notes = job.outcome.result()
    if isinstance(error, Cancelled):
        is_outdated = job.stamp != desk.stamp(job.topic, desk.keys())
        reply: dict[str, Any] = {"status": "working" if is_outdated else "cancelled"}
    elif error is not None:
        reply = {"status": "failed", "error": of_error(error, desk.folder)}
    else:
        reply = {"status": "done", "answer": answer, "notes": [of_note(note, desk.folder) for note in notes]}
    return _json(reply | {"topic": "all" if job.topic and job.has_failed else job.topic})


async def _edit(request: Request) -> Response:
    desk: Desk = request.app.state.desk
    arguments = await _arguments(request)

    def apply() -> dict[str, Any]:
        desk.is_loaded.wait()
        from bluegreen.workbench.catalogue import apply_edit

        try:
            outcome = {"result": apply_edit(desk, request.path_params["name"], arguments)}
        except Exception as error:
            outcome = {"error": of_error(error, desk.folder)}
            if isinstance(error, Cancelled):  # so that a second try can work
                desk.jobs.forget_failures()
        return outcome | {"state": state_of(desk)}

    return _json(await run_in_threadpool(apply))


def _cancel(request: Request) -> Response:
    request.app.state.desk.jobs.cancel_all()
    return _json({})


def _retry(request: Request) -> Response:
    desk: Desk = request.app.state.desk
    desk.is_loaded.wait()
    desk.study.forget_failures()
    desk.jobs.forget_failures()
    return _json({})


async def _arrive(request: Request) -> Response:
    desk: Desk = request.app.state.desk
    batch = request.path_params["batch"]
    if not (size := request.headers.get("content-length", "")).isdecimal():
        raise HTTPException(411)
    try:
        with arrivals.place_for(desk.folder, batch, request.path_params["name"], int(size)).open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
    except (InputError, OSError, ClientDisconnect) as error:
        with suppress(InputError):
            arrivals.give_up(desk.folder, batch)
        return _json({} if isinstance(error, ClientDisconnect) else {"error": of_error(error, desk.folder)})
    return _json({})


def _tile(request: Request) -> Response:
    where = dict(request.path_params)
    pyramid = request.app.state.desk.pyramids.get(where.pop("key"))
    if pyramid is None or where["level"] > pyramid.top or max(where["column"], where["row"]) >> pyramid.top:
        raise HTTPException(404)
    from bluegreen.geo.paints import encoded

    try:
        content, media_type = encoded(pyramid.tile(**where), pyramid.is_smooth)
    except InputError as error:  # its file has gone
        raise HTTPException(404) from error
    return Response(content, media_type=media_type, headers={"cache-control": "private, max-age=3600"})


def _result(request: Request) -> Response:
    desk: Desk = request.app.state.desk
    desk.is_loaded.wait()
    from bluegreen.workbench.questions.results import result_files

    if (path := result_files(desk).get(request.path_params["name"])) is None:
        raise HTTPException(404)
    return FileResponse(path, headers={"content-security-policy": _OF_RESULTS})


def _all_results(request: Request) -> Response:
    desk: Desk = request.app.state.desk
    desk.is_loaded.wait()
    from bluegreen.workbench.questions.results import archive

    return FileResponse(archive(desk), filename=f"{desk.folder.name}.zip")


async def _arguments(request: Request) -> dict[str, Any]:
    size = request.headers.get("content-length", "")
    if not size.isdecimal() or int(size) > MAX_BODY_BYTES:
        raise HTTPException(413)
    try:
        arguments = json.loads(await request.body())
    except (ValueError, RecursionError) as error:
        raise HTTPException(400) from error
    if not isinstance(arguments, dict) or arguments.keys() & {"self", "task"}:
        raise HTTPException(400)
    return arguments


def _json(content: object) -> Response:
    return Response(to_json(content, inf_nan_mode="null", fallback=_plain), media_type="application/json")


def _plain(value: Any) -> object:
    """NumPy's numbers and arrays, and the gaps of pandas."""
    return value.tolist() if hasattr(value, "tolist") else None
