import pytest

from kwcore import InputError
from kwcore.workspace.access import SignIn, account_of

AUTH = "[auth]\n" + "".join(
    f'{key} = "x"\n'
    for key in ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
)
ANN = {"is_logged_in": True, "sub": "1", "email": "Ann@Example.com", "email_verified": True}


@pytest.fixture
def sign_in(tmp_path):
    def read(text):
        (tmp_path / "sign-in.toml").write_text(text)
        return SignIn.from_file(tmp_path / "sign-in.toml")

    return read


@pytest.mark.parametrize(
    ("changes", "admitted"),
    [
        ({}, True),
        ({"email": "bob@other.org"}, True),
        ({"email": "eve@other.org"}, False),
        ({"email": "eve@notexample.com"}, False),
        ({"email": "example.com"}, False),
        ({"email_verified": "false"}, False),
        ({"email_verified": None}, False),
        ({"is_logged_in": False}, False),
    ],
)
def test_only_verified_addresses_on_the_list_come_in(sign_in, changes, admitted):
    assert (
        sign_in(AUTH + '[access]\nallow = ["@example.com", "Bob@other.org"]').admits(ANN | changes)
        is admitted
    )


def test_without_a_list_any_account_comes_in_and_with_an_empty_one_none(sign_in):
    assert sign_in(AUTH).admits(ANN | {"email_verified": False})
    assert not sign_in(AUTH).admits({})
    assert not sign_in(AUTH + "[access]\nallow = []").admits(ANN)


@pytest.mark.parametrize(
    "text",
    ["[", "[auth]", AUTH + 'allow = ["a.org"]', AUTH + '[acess]\nallow = ["a.org"]']
    + [AUTH + f"[access]\n{line}" for line in ('allowed = ["a.org"]', 'allow = "a.org"')],
)
def test_a_mistake_in_the_file_is_refused_and_opens_no_door(sign_in, text):
    with pytest.raises(InputError, match=r"sign-in\.toml"):
        sign_in(text)


def test_an_account_outlasts_its_address():
    assert account_of(ANN) == account_of(ANN | {"email": "new@example.com"}) != account_of(ANN | {"sub": "2"})
