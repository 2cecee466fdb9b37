import time
from contextlib import closing

import pytest

from kwcore import InputError
from kwcore.cli.main import main
from kwcore.store.database import Database, NotFound
from kwcore.store.sign_outs import SignOuts
from kwcore.workspace.access import NotAllowed, SignIn, SignInNeeded, account_of, sign_out
from kwcore.workspace.config import SIGN_IN_VARIABLE, Config
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services

AUTH = "[auth]\n" + "".join(
    f'{key} = "x"\n'
    for key in ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
)
LISTED = AUTH + '[access]\nallow = ["@example.com", "Bob@other.org", "kim@other.org"]\n'
OKTA = "https://example.okta.com"
ANN = {
    "is_logged_in": True,
    "iss": OKTA,
    "sub": "1",
    "iat": int(time.time()) - 60,
    "email": "Ann@Example.com",
    "email_verified": True,
}


@pytest.fixture
def sign_in(tmp_path):
    def read(text):
        (tmp_path / "sign-in.toml").write_text(text)
        return SignIn.from_file(tmp_path / "sign-in.toml")

    return read


@pytest.fixture
def refusal(sign_in, tmp_path):
    """What a visitor is told under a sign-in file; None if they come in."""

    def told(text, claims):
        try:
            return sign_in(text).require_admitted(claims, SignOuts(Database(tmp_path)))
        except (NotAllowed, SignInNeeded) as error:
            return str(error)

    return told


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({}, None),
        ({"email": "bob@other.org"}, None),
        ({"email": "eve@other.org"}, "eve@other.org may not"),
        ({"email": "eve@notexample.com"}, "may not"),
        ({"email": "\N{KELVIN SIGN}im@other.org"}, "may not"),
        ({"email": "example.com"}, "lacks the claim email."),
        ({"email_verified": "false"}, "email_verified is false"),
        ({"email_verified": None}, "lacks the claim email_verified"),
        ({"email_verified": None, "xms_edov": True}, None),
        ({"email_verified": None, "xms_edov": False}, "xms_edov is false"),
        ({"is_logged_in": False}, "Sign in"),
        ({"sub": None}, "lacks the claim sub"),
        ({"iat": None}, "lacks the claim iat"),
        ({"iat": ANN["iat"] - 8 * 3600}, None),
        ({"iat": ANN["iat"] - 23 * 3600}, "hours"),
    ],
)
def test_only_recent_sign_ins_of_verified_addresses_on_the_list_come_in(refusal, changes, cause):
    told = refusal(LISTED, ANN | changes)
    assert told is None if cause is None else cause in told


def test_a_trusted_issuer_stands_in_only_for_a_claim_that_is_missing(refusal):
    trusting, thin = LISTED + f'trusted_issuer = "{OKTA}/"', ANN | {"email_verified": None}
    assert refusal(trusting, thin) is None
    for changes in ({"iss": OKTA + ".example.org"}, {"email_verified": False}, {"email": "eve@other.org"}):
        assert refusal(trusting, thin | changes)


def test_any_account_comes_in_only_where_the_file_says_so(refusal):
    everyone = AUTH + '[access]\nallow = ["*"]'
    assert refusal(everyone, ANN | {"email_verified": False}) is None
    assert refusal(everyone, {})
    assert refusal(everyone, ANN | {"iat": ANN["iat"] - 23 * 3600})


@pytest.mark.parametrize(
    "text",
    ["[", "[auth]", AUTH, AUTH + 'allow = ["a.org"]', AUTH + '[acess]\nallow = ["a.org"]']
    + [AUTH + f"[access]\n{line}" for line in ("", "allow = []", 'allowed = ["a.org"]', 'allow = "a.org"')]
    + [AUTH + f'[access]\nallow = ["{entry}"]' for entry in ("", "*.a.org", "a.org, b.org")]
    + [LISTED + line for line in ("trusted_issuer = true", f'trusted_isuer = "{OKTA}"')],
)
def test_a_mistake_in_the_file_is_refused_and_opens_no_door(sign_in, text):
    with pytest.raises(InputError, match=r"sign-in\.toml"):
        sign_in(text)


def test_the_server_does_not_start_until_it_is_told_who_may_come_in(tmp_path, monkeypatch, capsys):
    (tmp_path / "sign-in.toml").write_text(AUTH)
    monkeypatch.setenv(SIGN_IN_VARIABLE, str(tmp_path / "sign-in.toml"))
    monkeypatch.setattr("os.execv", lambda *_: pytest.fail("The server started."))
    assert main(["--no-browser"]) != 0
    assert "who may come in" in capsys.readouterr().err


def test_signing_out_ends_the_accounts_other_tabs_but_no_later_sign_in(sign_in, tmp_path):
    with closing(Services(Config(tmp_path, workers=1, sign_in=sign_in(LISTED)))) as services:

        def tab(**changes):
            return Runs(services, account_of(ANN | changes), ANN | changes)

        tabs = [tab(), tab(iat=ANN["iat"] - 99), tab(iat=ANN["iat"] + 30)]
        run = tabs[0].from_sample("three-points")
        sign_out(ANN, services.sign_outs)
        for each in tabs:
            with pytest.raises(SignInNeeded):
                each.require_access({"run": run.id})
            with pytest.raises(SignInNeeded):
                each.delete([run.id])
        tab(sub="2").require_access({"run": run.id})
        again = tab(iat=int(time.time()))
        again.delete([run.id])
        with pytest.raises(NotFound):
            again.require_access({"run": run.id})


def test_an_account_outlasts_its_address():
    assert account_of(ANN) == account_of(ANN | {"email": "new@example.com"}) != account_of(ANN | {"sub": "2"})
