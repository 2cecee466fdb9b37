"""A link's address, and who can open it."""

from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode, urlsplit

LOOPBACK = ("127.0.0.1", "localhost", "::1")
CLAIM = "claim"
"""The parameter that makes a link the owner's."""


def address(root: str, page_path: str, params: Mapping[str, str]) -> str:
    base = f"{root.rstrip('/')}/{page_path}"
    return f"{base}?{urlencode(params)}" if params else base


def owners_link(link: str, claim: str) -> str:
    """`link` with the secret that gives its run to the first browser that opens it."""
    return f"{link}&{urlencode({CLAIM: claim})}"


def params_in(link: str) -> dict[str, str]:
    return dict(parse_qsl(link.strip().partition("?")[2].partition("#")[0]))


def id_in(link: str) -> str:
    """The id of the run or results-only link that an address names; a bare id as it is."""
    return params_in(link).get("run", link.strip())


def is_local(link: str) -> bool:
    return (urlsplit(link).hostname or "localhost") in LOOPBACK


def audience(link: str, listening_on: str | None, with_sign_in: bool) -> str:
    if not is_local(link):
        can = "sign in at" if with_sign_in else "reach"
        return f"This link opens for anyone who has it and can {can} {urlsplit(link).netloc}."
    if listening_on in LOOPBACK:
        return "This link works on this computer only."
    return (
        "As written, this link works on this computer only, but the server listens on the network: "
        "colleagues can open it with this computer's name in place of the address."
    )
