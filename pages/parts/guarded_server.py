"""Streamlit's own command, for a server with sign-in. On its own, Streamlit gives a download to anyone."""

import json

from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import get_option
from streamlit.url_util import make_url_path
from streamlit.web import cli
from streamlit.web.server.starlette import starlette_app, starlette_websocket
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

from kwcore.workspace.config import Config


def guard_downloads(app: ASGIApp) -> ASGIApp:
    sign_in, downloads = (
        Config.from_environment().sign_in,
        make_url_path(get_option("server.baseUrlPath"), "media/"),
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if sign_in and scope["type"] == "http" and scope["path"].startswith(downloads):
            cookie = starlette_websocket._get_signed_cookie_with_chunks(
                Request(scope).cookies, USER_COOKIE_NAME
            )
            if not sign_in.admits(json.loads(cookie or "{}")):
                return await PlainTextResponse("Sign in to download this.", 403)(scope, receive, send)
        return await app(scope, receive, send)

    return guarded


if __name__ == "__main__":
    usual = starlette_app.create_streamlit_middleware
    starlette_app.create_streamlit_middleware = lambda: [*usual(), Middleware(guard_downloads)]
    cli.main(prog_name="streamlit")
