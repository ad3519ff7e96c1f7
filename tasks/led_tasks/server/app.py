"""The server's routes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from led_agents.locating import OPENING_QUESTION
from led_env import InputError
from led_env.envs.live_base import FIXED_QUESTIONS
from led_env.pictures import Scene
from led_env.text import printable
from led_tasks.server.config import ServerConfig
from led_tasks.server.guard import Guard
from led_tasks.server.locating import located
from led_tasks.server.open_games import OpenGames
from led_tasks.server.requests import MAX_MESSAGE_CHARACTERS, Locate, Move, NewGame, read_body
from led_tasks.web.houses import house_data
from led_tasks.web.pages import render_page

_TITLES = {"locate": "Locate", "locator": "Be the Locator", "observer": "Be the Observer"}
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}


def make_app(config: ServerConfig, token: str | None = None) -> Starlette:
    """The ASGI application. It has only the routes that `config.views` need."""
    endpoints = _Endpoints(config)
    routes = [
        Route("/", lambda request: RedirectResponse(f"/{config.views[0]}")),
        *(Route(f"/{view}", partial(endpoints.page, view)) for view in config.views),
        Route("/api/games", endpoints.start, methods=["POST"]),
        Route("/api/games/{key}", endpoints.state),
        Route("/api/games/{key}", endpoints.play, methods=["POST"]),
    ]
    if "locate" in config.views:
        routes.append(Route("/api/locate", endpoints.locate, methods=["POST"]))
    if {"locate", "locator"} & set(config.views):
        routes.append(Route("/api/houses/{number:int}", endpoints.house))
    handlers = {InputError: _refuse, Exception: _report_failure}
    return Starlette(routes=routes, middleware=[Middleware(Guard, token=token)], exception_handlers=handlers)


class _Endpoints:
    def __init__(self, config: ServerConfig) -> None:
        self.config = config
        self.games = OpenGames(config)
        # One thread does all the work: agents need not be thread-safe, and habitat-sim must stay on one thread.
        self._worker = ThreadPoolExecutor(1)

    async def page(self, view: str, request: Request) -> Response:
        config = self.config
        data = {
            "title": f"{_TITLES[view]} · led-env",
            "view": view,
            "views": {name: _TITLES[name] for name in config.views},
            "locator": printable(config.locator_name),
            "recording": config.record is not None,
            "maxCharacters": MAX_MESSAGE_CHARACTERS,
        }
        if view != "observer":
            data |= {
                "houses": [printable(name) for name in config.houses.ids],
                "costly": config.locator.costly,
                "openingQuestion": OPENING_QUESTION,
                "questions": FIXED_QUESTIONS,
            }
        return HTMLResponse(render_page(f"serve/{view}.js", data, served=True), headers=_HEADERS)

    async def house(self, request: Request) -> Response:
        return await self._answer(lambda: house_data(self.config.house(request.path_params["number"])))

    async def locate(self, request: Request) -> Response:
        asked, config = await read_body(request, Locate), self.config
        return await self._answer(lambda: located(config.locator, asked.messages, Scene(config.house(asked.house))))

    async def start(self, request: Request) -> Response:
        wanted = await read_body(request, NewGame)
        return await self._answer(lambda: self.games.start(wanted))

    async def state(self, request: Request) -> Response:
        return await self._answer(lambda: self.games.state(request.path_params["key"]))

    async def play(self, request: Request) -> Response:
        move = await read_body(request, Move)
        return await self._answer(lambda: self.games.play(request.path_params["key"], move.action))

    async def _answer(self, work: Callable[[], Any]) -> Response:
        return JSONResponse(await asyncio.wrap_future(self._worker.submit(work)), headers=_HEADERS)


def _refuse(request: Request, error: Exception) -> Response:
    return PlainTextResponse(printable(str(error)), 400, _HEADERS)


def _report_failure(request: Request, error: Exception) -> Response:
    """The cause may name files or houses, so it goes only to the terminal, where uvicorn prints it."""
    return PlainTextResponse("the server failed; its terminal shows why", 500, _HEADERS)
