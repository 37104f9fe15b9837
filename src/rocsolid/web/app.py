"""The routes. Each parses its request, calls the library and sends the result as it is."""

import json
import mimetypes
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

import anyio
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, Response, StreamingResponse
from starlette.routing import Route

from rocsolid import __version__
from rocsolid.errors import InputError, naming_options, option, shown
from rocsolid.inputs.files import Upload
from rocsolid.measures.rates import Setting
from rocsolid.present.export import json_chunks
from rocsolid.present.pages import ASSETS, plotly_script, templates
from rocsolid.web import lists
from rocsolid.web.datasets import Dataset, GivenFile
from rocsolid.web.guard import Guard
from rocsolid.web.sessions import Session, arguments_of, checked_request, size_of
from rocsolid.web.store import GoneError, Store

Result = TypeVar("Result")

UPLOAD_BYTES = 512 << 20
JSON_BYTES = 16 << 20
_STATIC = Path(__file__).with_name("static")
#: The page's name for each option that the library's messages mention.
_CONTROLS = {
    "y_true": "\u201cLabel\u201d",
    "y_score": "\u201cScores\u201d",
    "pos_label": "\u201cPositive class\u201d",
    "lower=True": "\u201cLower is positive\u201d",
    "by": "\u201cGroup\u201d",
    "sample_weight": "\u201cWeight\u201d",
    "count": "\u201cCount\u201d",
    "cluster": "\u201cCluster\u201d",
    "classes": "\u201cClasses\u201d",
    "sheet": "\u201cSheet\u201d",
    "header=True": "\u201cFirst row: column names\u201d",
    "header=False": "\u201cFirst row: data\u201d",
    'nan_policy="omit"': "\u201cLeave out rows with missing values\u201d",
    "cost_fp": "The cost of a false positive",
    "cost_fn": "The cost of a false negative",
    "prevalence": "The prevalence",
    "where": "--where on the command line",
    "memory": "--memory on the command line",
}


def _json(value: Any, status: int = 200) -> Response:
    return Response("".join(json_chunks(value)), status, media_type="application/json")


def _download(content: Any, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    kind = Response if isinstance(content, bytes | str) else StreamingResponse
    return kind(content, headers=headers, media_type=mimetypes.guess_type(name)[0])


async def _body(request: Request, most: int) -> bytes:
    refusal = HTTPException(
        413, f"That is more than the limit of {most >> 20} MB. Use `rocsolid report FILE` for it."
    )
    if int(request.headers.get("content-length", 0)) > most:
        raise refusal
    chunks, size = [], 0
    async for chunk in request.stream():
        chunks.append(chunk)
        if (size := size + len(chunk)) > most:
            raise refusal
    return b"".join(chunks)


async def _json_body(request: Request) -> Any:
    content = await _body(request, JSON_BYTES)
    try:
        body = json.loads(content)
        json.dumps(body, ensure_ascii=False).encode()  # half a surrogate pair is not text
    except (ValueError, RecursionError):
        raise InputError("The request is not valid JSON.") from None
    return body


def _number(request: Request, name: str, kind: Callable[[str], Any], default: Any) -> Any:
    text = request.query_params.get(name, "").strip()
    try:
        return kind(text) if text else default
    except ValueError:
        raise InputError(
            f"{option(name)} is {shown(text)}. Write a number, with a point."
        ) from None


def _setting(request: Request) -> Setting:
    costs = (_number(request, name, float, 1) for name in ("cost_fp", "cost_fn"))
    return Setting(*costs, prevalence=_number(request, "prevalence", float, None))  # type: ignore[misc]


def _rule(request: Request) -> str:
    return request.query_params.get("rule", "youden")


class _Api:
    def __init__(self, store: Store, upload_bytes: int) -> None:
        self._store, self._upload_bytes = store, upload_bytes
        # One upload and one computation at a time: each uses every core, and memory stays bounded.
        self._receiving, self._working = anyio.Lock(), anyio.CapacityLimiter(1)

    async def _work(self, work: Callable[[], Result]) -> Result:
        return await anyio.to_thread.run_sync(work, limiter=self._working)

    def _session(self, request: Request) -> Session:
        return self._store.get(request.path_params["key"], Session)

    def _check_fits(self, size: int) -> None:
        if size > self._store.budget:
            raise InputError(
                f"That needs about {size >> 20:,} MB, past the {self._store.budget >> 20:,} MB "
                "that the page keeps. Use `rocsolid report FILE -o report.html` for it."
            )

    def _kept(self, dataset: Dataset) -> Response:
        self._check_fits(dataset.size)
        return _json(dataset.described() | {"id": self._store.add(dataset)})

    async def upload(self, request: Request) -> Response:
        query = request.query_params
        name, sheet = query.get("name", "data.csv")[:255], query.get("sheet") or None
        header = {"true": True, "false": False}.get(query.get("header", ""))
        async with self._receiving:
            location = (
                self._store.get(query["file"], GivenFile).location
                if "file" in query
                else Upload(name, await _body(request, self._upload_bytes))
            )
            return await self._work(lambda: self._kept(Dataset.of(location, sheet, header)))

    async def typed(self, request: Request) -> Response:
        body = await _json_body(request)
        texts = [
            body.get(name) if isinstance(body, dict) else None for name in ("labels", "scores")
        ]
        if not all(isinstance(text, str) for text in texts):
            raise InputError('Send a JSON object whose "labels" and "scores" are text.')

        def read() -> Response:
            upload = Upload("lists.csv", lists.as_file(*map(str, texts)))
            return self._kept(Dataset.of(upload, typed=True))

        return await self._work(read)

    async def labels(self, request: Request) -> Response:
        dataset = self._store.get(request.path_params["key"], Dataset)
        column = request.query_params.get("column", "")
        return _json({"labels": await self._work(lambda: dataset.labels(column))})

    async def remove(self, request: Request) -> Response:
        self._store.remove(request.path_params["key"])
        return Response(status_code=204)

    async def analyse(self, request: Request) -> Response:
        given = checked_request(await _json_body(request))
        dataset = self._store.get(given["data"], Dataset)

        def analyse() -> Response:
            arguments = arguments_of(dataset, given)
            self._check_fits(size := size_of(dataset, arguments))
            self._store.make_room(size)
            session = Session(dataset, arguments)
            return _json(session.described() | {"id": self._store.add(session)})

        return await self._work(analyse)

    async def drawing(self, request: Request) -> Response:
        view, curve = self._session(request).view, _number(request, "curve", int, 0)
        return await self._work(lambda: _json(view.drawing(curve)))

    async def points(self, request: Request) -> Response:
        session, setting = self._session(request), _setting(request)
        defaults = {"curve": 0, "start": 0, "count": 10}
        curve, start, count = (_number(request, name, int, v) for name, v in defaults.items())
        # This only reads, so the slider need not wait for its turn.
        points = await anyio.to_thread.run_sync(session.points, curve, start, count, setting)
        return _json({"points": points})

    async def choice(self, request: Request) -> Response:
        session, curve = self._session(request), _number(request, "curve", int, 0)
        rule, setting = _rule(request), _setting(request)
        return _json(await self._work(lambda: session.choice(curve, rule, setting)))

    async def table(self, request: Request) -> Response:
        session, name = self._session(request), request.path_params["name"]
        chunks = await self._work(lambda: session.table(name, _rule(request), _setting(request)))
        return _download(chunks, f"{name}.csv")

    async def figure(self, request: Request) -> Response:
        session, log_fpr = self._session(request), request.query_params.get("log_fpr") == "true"
        kind, suffix = request.path_params["kind"], request.path_params["suffix"]
        content = await self._work(lambda: session.figure(kind, suffix, log_fpr))
        return _download(content, f"{kind}.{suffix}")

    async def report(self, request: Request) -> Response:
        session = self._session(request)
        html = await self._work(lambda: session.report(_rule(request), _setting(request)))
        return _download(html, "report.html")


def _route(
    path: str, handle: Callable[[Request], Awaitable[Response]], method: str = "GET"
) -> Route:
    async def endpoint(request: Request) -> Response:
        with naming_options(_CONTROLS):
            return await handle(request)

    return Route(f"/api/{path}", endpoint, methods=[method])


def _refuse(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    return _json({"error": str(error)}, 404 if isinstance(error, GoneError) else 400)


def _file_route(name: str, path: Path) -> Route:
    kind = "text/javascript" if path.suffix == ".js" else None  # Windows may say otherwise
    return Route(f"/static/{name}", lambda _: FileResponse(path, media_type=kind))


def create_app(store: Store, upload_bytes: int = UPLOAD_BYTES) -> Starlette:
    api = _Api(store, upload_bytes)
    page = templates(_STATIC).get_template("page.html")
    html = page.render(version=__version__, upload_bytes=upload_bytes)
    # Each file has a route of its own, so no part of a request is ever joined to a path.
    files = {p.name: p for d in (ASSETS, _STATIC) for p in d.iterdir() if p.suffix != ".html"}
    routes = [
        Route("/", lambda _: HTMLResponse(html)),
        *(_file_route(name, path) for name, path in files.items()),
        _file_route("plotly.js", plotly_script()),
        _route("data", api.upload, "POST"),
        _route("lists", api.typed, "POST"),
        _route("data/{key}", api.remove, "DELETE"),
        _route("data/{key}/labels", api.labels),
        _route("analyses", api.analyse, "POST"),
        _route("analyses/{key}", api.remove, "DELETE"),
        _route("analyses/{key}/drawing", api.drawing),
        _route("analyses/{key}/points", api.points),
        _route("analyses/{key}/choice", api.choice),
        _route("analyses/{key}/tables/{name}.csv", api.table),
        _route("analyses/{key}/figures/{kind}.{suffix}", api.figure),
        _route("analyses/{key}/report.html", api.report),
    ]
    refusals = dict.fromkeys((InputError, GoneError, HTTPException, ClientDisconnect), _refuse)
    return Starlette(routes=routes, middleware=[Middleware(Guard)], exception_handlers=refusals)
