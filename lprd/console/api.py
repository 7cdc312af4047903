"""The console's pages and JSON API, as docs/console.md describes them."""

from collections.abc import Callable
from typing import TypeAlias

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from lprd.console.assets import STATIC
from lprd.console.downloads import download
from lprd.console.drill import DRILL_ID, drill_picture
from lprd.console.feed import MOST_VIEWERS, Feed
from lprd.console.guard import refusal
from lprd.console.live import LiveView
from lprd.console.requests import Body, Export, Judgement, Listing, Search, parse
from lprd.errors import LprdError
from lprd.messages import Message
from lprd.store.audit import Access
from lprd.store.history import History

# Plate, reason, state, and seconds until it expires (None for the list's default).
AddPlate: TypeAlias = Callable[[str, str | None, str | None, float | None], None]

_LARGEST_BODY = 16_384
_GONE = "this pass is not stored: it may have expired"


class Api:
    """Starlette runs the plain methods in worker threads, so that the store never holds up the stream."""

    def __init__(self, history: History, feed: Feed, live: LiveView, add_plate: AddPlate) -> None:
        self._history = history
        self._feed = feed
        self._live = live
        self._add_plate = add_plate

    def app(self) -> Starlette:
        routes = [
            Route("/", lambda _: FileResponse(STATIC / "index.html")),
            Mount("/static", StaticFiles(directory=STATIC)),
            Route("/api/status", lambda _: JSONResponse(self._feed.status())),
            Route("/api/alerts", lambda _: JSONResponse(self._feed.alerts())),
            Route("/api/reads", lambda _: JSONResponse(self._feed.reads())),
            Route("/api/stream", self._stream),
            Route("/api/frames", self._frames),
            Route("/api/passes/{id:path}/{name}.jpg", self._picture),
            Route("/api/passes/{id:path}/verdict", self._verdict, methods=["POST"]),
            Route("/api/passes/{id:path}", self._pass),
            # These two change nothing but are POSTs, to keep plates out of URLs, which browsers and proxies record.
            Route("/api/search", self._search, methods=["POST"]),
            Route("/api/export", self._export, methods=["POST"]),
            Route("/api/local-list", self._list_plate, methods=["POST"]),
            Route("/api/test-alert", self._drill, methods=["POST"]),
        ]
        handlers = {LprdError: _explain, HTTPException: _explain}
        return Starlette(routes=routes, exception_handlers=handlers, max_body_size=_LARGEST_BODY)

    async def _stream(self, request: Request) -> Response:
        if self._feed.attached >= MOST_VIEWERS:
            raise HTTPException(503, f"the console already has its {MOST_VIEWERS} viewers")
        events = self._feed.stream(audible=request.query_params.get("sound") == "on")
        return StreamingResponse(events, headers={"X-Accel-Buffering": "no"}, media_type="text/event-stream")

    def _frames(self, request: Request) -> Response:
        try:
            after = int(request.query_params.get("after", 0))
        except ValueError as error:
            raise LprdError("after: must be a frame's serial number") from error
        return JSONResponse(self._live.frames(after))

    def _pass(self, request: Request) -> Response:
        if (record := self._history.get(request.path_params["id"])) is None:
            raise HTTPException(404, _GONE)
        return JSONResponse(record.message())

    def _picture(self, request: Request) -> Response:
        pass_id, name = request.path_params["id"], request.path_params["name"]
        if name not in ("crop", "frame"):
            raise HTTPException(404)
        jpeg = drill_picture() if pass_id == DRILL_ID else self._history.picture(pass_id, name)
        if jpeg is None:
            raise HTTPException(404, "this picture is not stored")
        return Response(jpeg, media_type="image/jpeg")

    async def _verdict(self, request: Request) -> Response:
        body = await parse(request, Judgement)
        if request.path_params["id"] == DRILL_ID:
            self._feed.end_drill()
            return JSONResponse({})
        message = await run_in_threadpool(self._judge, request.path_params["id"], body, body.access(request))
        self._feed.changed()
        return JSONResponse(message)

    def _judge(self, pass_id: str, body: Judgement, access: Access) -> Message:
        if (record := self._history.get(pass_id)) is None:
            raise HTTPException(404, _GONE)
        if body.revision not in (None, record.event.revision):
            raise HTTPException(409, "this pass has just changed: look at it again")
        return self._history.set_verdict(pass_id, body.verdict, access.user, body.text or None).message()

    async def _search(self, request: Request) -> Response:
        body = await parse(request, Search)
        return await run_in_threadpool(self._find, body, body.access(request))

    def _find(self, body: Search, access: Access) -> Response:
        records = self._history.search(body.query(), access, body.limit + 1, body.after)
        page = records[: body.limit]
        cursor = page[-1].cursor if len(records) > len(page) else None
        return JSONResponse({"passes": [record.message() for record in page], "next": cursor})

    async def _export(self, request: Request) -> Response:
        body = await parse(request, Export)
        return await run_in_threadpool(download, self._history, body.query(), body.access(request), body.format)

    async def _list_plate(self, request: Request) -> Response:
        body = await parse(request, Listing)
        seconds = body.hours and body.hours * 3600
        await run_in_threadpool(self._add_plate, body.plate, body.reason or None, body.state or None, seconds)
        entry = body.model_dump_json(include={"plate", "state", "hours"}, exclude_defaults=True)
        await run_in_threadpool(self._history.audit, "add plate", body.access(request), entry)
        return JSONResponse({})

    async def _drill(self, request: Request) -> Response:
        await parse(request, Body)
        self._feed.start_drill()
        return JSONResponse({})


def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, dict(error.headers or {}))
    return refusal(400, str(error))
