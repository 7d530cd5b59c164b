import base64
import hashlib

import pytest

from turnout.models.masking import mask_secrets

# Built here, so that no scanner takes this file for a leak.
RANDOM = base64.b64encode(hashlib.sha384(b"turnout").digest()).decode()
TAIL = "a1B2c3D4e5F6g7H8i9J0"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *(("use {} for it", prefix + TAIL) for prefix in ("sk-ant-api03-", "sk-", "ghp_", "xoxb-", "AIza")),
        ("id {} there", "AKIA" + "Q" * 16),
        ("it sent {} back", f"eyJ{TAIL}.{TAIL}.{TAIL}"),
        ("the key was {} I think", RANDOM),
        ("postgres://app:{}@db/shop is down", "p@ss:word"),
        ("DB_PASSWORD={} in the env", "swordfish"),
        ("STRIPE_KEY = {} now", "swordfish"),
        ('{{"client_secret": {}, "id": 3}}', '"two words"'),
        ("my password is {} by the way", "hunter2"),
        ("curl -H 'Authorization: Basic {}' fails", "dXNlcjpwdw=="),
        ("send Bearer {} along", "abc123def456"),
        ("Cookie: {} was set", "a=1; sid=xyz"),
        ("curl -u admin:{} fails", "swordfish"),
        ("run it with --token {} again", "swordfish"),
        ("https://blob.example/a?sig={}&x=1", "abcdef"),
    ],
)
def test_a_secret_is_hidden_and_the_words_around_it_stay(template, secret):
    assert mask_secrets(template.format(secret)) == template.format("[secret]")


@pytest.mark.parametrize("ending", ["\nAb==\n-----END RSA PRIVATE KEY-----\n", "\n"])
def test_a_private_key_is_hidden_even_if_it_was_cut_short(ending):
    text = f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{RANDOM}\n{RANDOM}{ending}why is it refused?"
    assert mask_secrets(text).split() == ["[secret]", "why", "is", "it", "refused?"]


@pytest.mark.parametrize(
    "text",
    [
        "fix the password reset page, the token is expired",
        "set max_tokens=100 in the task-runner-configuration-file",
        "open src/components/Checkout2/PaymentMethodSelectorView.tsx",
        "revert 3f786850e387550fdab836ed7e6dc881de23001b",
        "http://localhost:3000/users/me@example.com is blank",
        "add bearer authentication to the sk-learn-model-serving-endpoint",
    ],
)
def test_ordinary_talk_is_left_alone(text):
    assert mask_secrets(text) == text
