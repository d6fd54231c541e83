"""Addresses and secrets as people give them. Nothing here is sent, and no name is looked up."""

import pytest

from footnoted.errors import UsageError
from footnoted.gateway.submission import Submission
from footnoted.settings import Settings
from footnoted.webhooks.addresses import checked_webhook
from footnoted.webhooks.signing import as_secret, signed_headers, signing_key


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("file:///tmp/t0ken", "webhook_address"),
        ("ftp://localhost/t0ken", "webhook_address"),
        ("localhost:9000/t0ken", "webhook_address"),
        ("http:///t0ken", "webhook_address"),
        ("http://local host/t0ken", "webhook_address"),
        ("http://a..localhost/t0ken", "webhook_address"),
        ("http://[::1/t0ken", "webhook_address"),
        ("http://localhost:99999/t0ken", "webhook_address"),
        ("http://localhost/t0ken\r\nX: y", "webhook_address"),
        ("http://localhost/t0ken\udcff", "webhook_address"),
        ("http://localhost/" + "t0ken" * 400, "webhook_address"),
        ("http://ann:t0ken@localhost/", "webhook_password"),
        ("http://localhost:9001/t0ken", "webhook_private"),
        ("http://127.1/?t0ken", "webhook_private"),
        ("https://[::ffff:127.0.0.1]/t0ken", "webhook_private"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_bad_address_is_refused_and_not_quoted(url, code):
    with pytest.raises(UsageError) as refused:
        checked_webhook(url, Settings(allowed_private_hosts=["localhost:9000"]))
    assert refused.value.coded["code"] == code
    assert "t0ken" not in f"{refused.value} {refused.value.coded}"


def test_the_readers_settings_allow_a_private_address():
    url = "HTTP://localhost:9000/钩子?key=a b"
    for allowing in ({"allowed_private_hosts": ["localhost:9000"]}, {"allow_private_urls": True}):
        assert checked_webhook(f" {url}\n", Settings(**allowing)) == url


def test_a_signature_is_that_of_the_specifications_own_library():
    """The expected value was computed with standardwebhooks 1.4.2."""
    key = Settings(webhook_secret="whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").webhook_key()
    headers = signed_headers(key, "msg_1", 1614265330, '{"q": "潮汐"}'.encode())
    assert headers["webhook-signature"] == "v1,rBPWx1ay1102QlF6NY4MnfSEKBB+tsZub3npUdW2PZQ="


def test_a_secret_is_plain_text_or_base64_and_each_owner_has_another(store):
    plain = Settings(webhook_secret=" 口令 here\n")
    assert signing_key(store, plain, "local") == "口令 here".encode()
    printed = as_secret(signing_key(store, plain, "local"))
    for written in (printed, printed.rstrip("=")):
        assert Settings(webhook_secret=written).webhook_key() == plain.webhook_key()
    owners = ("local", "ann", "bob")
    assert len({signing_key(store, s, owner) for s in (plain, Settings()) for owner in owners}) == 6


@pytest.mark.parametrize(
    ("name", "value"), [("SECRET", "whsec_t0ken!"), ("SECRET", "whsec_"), ("URL", "t0ken.test/a")]
)
def test_a_bad_setting_is_named_and_not_quoted(monkeypatch, name, value):
    monkeypatch.setenv(f"FOOTNOTED_WEBHOOK_{name}", value)
    with pytest.raises(UsageError, match=f"FOOTNOTED_WEBHOOK_{name}") as refused:
        Settings.load()
    assert "t0ken" not in str(refused.value)


def test_a_callers_own_keys_in_context_stay_theirs():
    notes = {"webhook": "a", "webhook_url": "b"}
    request = Submission(query="Why?", context=notes).request(Settings(), "session")
    assert (request.webhook, request.context) == (None, notes)
