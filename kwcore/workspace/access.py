"""Who may come in when sign-in is on. Streamlit and the provider establish who a visitor is."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kwcore.errors import InputError, listed

_NEEDED = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")


@dataclass(frozen=True)
class SignIn:
    file: Path
    redirect_uri: str
    allowed: tuple[str, ...] | None = None
    """Addresses and domains. None admits everyone whom the provider knows."""

    @classmethod
    def from_file(cls, file: Path) -> "SignIn":
        try:
            settings = tomllib.loads(file.read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            raise InputError(f"The sign-in file {file} cannot be read: {error}.") from None
        auth, access = (_table(settings, name) for name in ("auth", "access"))
        if lacking := [key for key in _NEEDED if not auth.get(key)]:
            raise InputError(
                f"{file} lacks {listed(lacking)} under [auth]. See the manual's page on sharing."
            )
        # A misplaced or misspelt list must not leave the door open.
        allowed = access.get("allow")
        is_list = isinstance(allowed, list) and all(isinstance(entry, str) for entry in allowed)
        if set(settings) - {"auth", "access"} or "allow" in auth or ("access" in settings and not is_list):
            raise InputError(
                f'{file} takes [auth] and, to limit who may come in, [access] with allow = ["example.com"].'
            )
        entries = None if allowed is None else tuple(entry.strip().lstrip("@").lower() for entry in allowed)
        return cls(file, str(auth["redirect_uri"]), entries)

    def admits(self, claims: Mapping[str, Any]) -> bool:
        if claims.get("is_logged_in") is not True or not claims.get("sub"):
            return False
        if self.allowed is None:
            return True
        address = str(claims.get("email") or "").lower()
        known = "@" in address and bool({address, address.rpartition("@")[2]} & set(self.allowed))
        return known and claims.get("email_verified") in (True, "true")


def account_of(claims: Mapping[str, Any]) -> str:
    """What stands in for the cookie. An address can pass to another person; the provider's id cannot."""
    return f"account {claims.get('iss')} {claims['sub']}"


def _table(settings: dict[str, Any], name: str) -> dict[str, Any]:
    found = settings.get(name)
    return found if isinstance(found, dict) else {}
