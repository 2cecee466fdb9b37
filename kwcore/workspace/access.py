"""Who may come in when sign-in is on. Streamlit and the provider establish who a visitor is."""

import time
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kwcore.errors import InputError, listed
from kwcore.store.owners import owner_of
from kwcore.store.sign_outs import SignOuts

Claims = Mapping[str, Any]
"""What the provider's ID token says of a visitor, and Streamlit's `is_logged_in`."""

SIGN_IN_HOURS = 12
EVERYONE = "*"
_AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_ACCESS_KEYS = {"allow", "trusted_issuer"}
# The second is Entra's: the owner of the address's domain is verified.
_VERIFYING_CLAIMS = ("email_verified", "xms_edov")


class SignInNeeded(InputError):
    """The visitor has not signed in, or their sign-in has ended."""


class NotAllowed(InputError):
    """The visitor has signed in with an account that may not come in."""


@dataclass(frozen=True)
class SignIn:
    """The operator's sign-in file."""

    file: Path
    redirect_uri: str
    allowed: frozenset[str]
    """Addresses and domains, or `EVERYONE`."""
    trusted_issuer: str | None = None
    """The issuer whose addresses count as verified where its token does not say."""

    @classmethod
    def from_file(cls, file: Path) -> "SignIn":
        """Read the file, and refuse one that does not say who may come in."""
        try:
            settings = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise InputError(f"The sign-in file {file} cannot be read: {error}.") from None
        auth, access = (_table(settings, name) for name in ("auth", "access"))
        if lacking := [key for key in _AUTH_KEYS if not auth.get(key)]:
            raise InputError(
                f"{file} lacks {listed(lacking)} under [auth]. See the manual's page on serving a team."
            )
        misplaced = (settings.keys() - {"auth", "access"}) | (auth.keys() & _ACCESS_KEYS)
        if unknown := sorted(misplaced | (access.keys() - _ACCESS_KEYS)):
            raise InputError(
                f"{file} has {listed(unknown)} misspelt or out of place. It takes [auth], and [access] "
                "with allow and, if need be, trusted_issuer."
            )
        issuer = access.get("trusted_issuer")
        if issuer is not None and not str(issuer).startswith(("https://", "http://")):
            raise InputError(f'{file}: write trusted_issuer as one address, like "https://example.okta.com".')
        return cls(file, str(auth["redirect_uri"]), _allowed(file, access.get("allow")), issuer)

    def require_admitted(self, claims: Claims, sign_outs: SignOuts) -> None:
        """Raise `SignInNeeded` or `NotAllowed`, with the cause, unless the visitor may be here now."""
        if claims.get("is_logged_in") is not True:
            raise SignInNeeded("Sign in to go on.")
        for name, kind in (("sub", str), ("iat", (int, float))):
            if not (claims.get(name) and isinstance(claims[name], kind)):
                raise NotAllowed(_missing(name, "Its operator must have the provider send it."))
        if time.time() - claims["iat"] > SIGN_IN_HOURS * 3600:
            raise SignInNeeded(f"A sign-in lasts {SIGN_IN_HOURS} hours. Sign in to go on.")
        if claims["iat"] <= sign_outs.latest(owner_of(account_of(claims))):
            raise SignInNeeded("You have signed out. Sign in to go on.")
        if EVERYONE not in self.allowed:
            self._require_listed(claims)

    def _require_listed(self, claims: Claims) -> None:
        address = str(claims.get("email") or "")
        if "@" not in address:
            raise NotAllowed(_missing("email", "Its operator must have the provider send it."))
        # Only ASCII is folded: the Kelvin sign's lower case is a plain k.
        folded = address.encode().lower().decode()
        if not {folded, folded.rpartition("@")[2]} & self.allowed:
            raise NotAllowed(f"{address} may not use this server. Sign in as another, or ask its operator.")
        verdicts = {name: claims[name] for name in _VERIFYING_CLAIMS if claims.get(name) is not None}
        for name, verdict in verdicts.items():
            if str(verdict).lower() not in ("true", "1"):
                raise NotAllowed(
                    f"{address} may not use this server until the provider has verified that address "
                    f"({name} is false)."
                )
        issuer = str(claims.get("iss"))
        if not verdicts and not (
            self.trusted_issuer and issuer.rstrip("/") == self.trusted_issuer.rstrip("/")
        ):
            remedy = (
                "With Entra, its operator can add the optional claim xms_edov. Where only administrators set "
                f"addresses, as is usual with Okta, they can give trusted_issuer under [access]: {issuer}"
            )
            raise NotAllowed(_missing("email_verified", remedy))


def account_of(claims: Claims) -> str:
    """The token that stands in for the cookie. An address can pass to another person; this id cannot."""
    return f"account {claims.get('iss')} {claims.get('sub')}"


def sign_out(claims: Claims, sign_outs: SignOuts) -> None:
    """End every sign-in that the account has made so far, in any tab or browser."""
    # `iat` is in whole seconds, and by the provider's clock.
    sign_outs.record(owner_of(account_of(claims)), max(claims["iat"], time.time() - 1))


def _missing(claim: str, remedy: str) -> str:
    return f"This account may not use this server: the provider's ID token lacks the claim {claim}. {remedy}"


def _allowed(file: Path, entries: object) -> frozenset[str]:
    if not (entries and isinstance(entries, list) and all(isinstance(entry, str) for entry in entries)):
        raise InputError(
            f'{file} does not say who may come in. Add [access] with allow = ["example.com", '
            f'"guest@partner.org"], or with allow = ["{EVERYONE}"] for everyone whom the provider knows.'
        )
    allowed = frozenset(entry.strip().lower().removeprefix("*@").removeprefix("@") for entry in entries)
    for entry in sorted(allowed - {EVERYONE}):
        if not entry or set(entry) & set("*,; /"):
            raise InputError(f"{file} allows '{entry}', which is not one address or one domain.")
    return allowed


def _table(settings: dict[str, Any], name: str) -> dict[str, Any]:
    table = settings.get(name)
    return table if isinstance(table, dict) else {}
