import base64
import hashlib

import pytest

from tests.text.secret_forms import FORMS, HELD_OUT
from turnout.text.secrets import mask_secrets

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


@pytest.mark.parametrize(("template", "secret"), FORMS)
def test_an_ordinary_form_is_masked_and_masking_again_changes_nothing(template, secret):
    masked = mask_secrets(f"see this\n{template % secret}\nbut don't deploy")
    assert secret not in masked
    assert masked.startswith("see this\n")
    assert masked.endswith("\nbut don't deploy")
    assert mask_secrets(masked) == masked


def test_the_misses_on_held_out_forms_are_as_documented():
    assert sum(secret in mask_secrets(template % secret) for template, secret in HELD_OUT) == 14


def test_what_is_no_secret_does_not_shield_one_beside_it():
    assert "swordfish" not in mask_secrets('connect(token=get(),password="swordfish")')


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
        "about the password: don't log it",
        "token: stop refreshing it",
        "all tests pass: 14 of 14",
        "id = Column(Integer, primary_key=True)",
        "token = fetch_token(user) and token_count = 1200",
        "api_key: str = os.environ['API_KEY']",
        "password: ${DB_PASSWORD}",
        "secret:\n  name: shop",
        "ssh://git@git.example/shop.git, then mysql -u root -p shop",
        "see AbstractSingletonProxyFactoryBean2 in runs/123e4567-e89b-42d3-a456-426614174000/log",
        "add bearer authentication to the sk-learn-model-serving-endpoint",
    ],
)
def test_ordinary_talk_is_left_alone(text):
    assert mask_secrets(text) == text
