"""MSK's IAM login. Signing is done offline, with made-up keys and no other source of credentials."""

import base64
import os
import sys
from urllib.parse import parse_qs, urlsplit

import pytest
from aiokafka.errors import AuthenticationFailedError

from turnout.errors import ConfigError
from turnout.kafka.connection import client_options
from turnout.settings import Settings

IAM = {"security_protocol": "SASL_SSL", "sasl_mechanism": "aws_msk_iam"}


@pytest.fixture(autouse=True)
def aws(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "made-up-id")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-secret")


async def test_the_token_is_a_request_to_connect_signed_for_the_region(monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    options = client_options(Settings(**IAM))
    token = await options["sasl_oauth_token_provider"].token()
    query = parse_qs(urlsplit(base64.urlsafe_b64decode(token + "==").decode()).query)
    assert (options["sasl_mechanism"], query["Action"]) == ("OAUTHBEARER", ["kafka-cluster:Connect"])
    key, _, region, service, _ = query["X-Amz-Credential"][0].split("/")
    assert (key, region, service) == ("made-up-id", "eu-west-1", "kafka-cluster")


async def test_half_a_key_is_a_failed_login(monkeypatch):
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    provider = client_options(Settings(**IAM, sasl_aws_region="eu-west-1"))["sasl_oauth_token_provider"]
    with pytest.raises(AuthenticationFailedError, match="no usable AWS credentials"):
        await provider.token()


def test_a_missing_region_or_extra_is_named(monkeypatch):
    with pytest.raises(ConfigError, match="needs sasl_aws_region"):
        client_options(Settings(**IAM))
    monkeypatch.setitem(sys.modules, "aws_msk_iam_sasl_signer", None)
    with pytest.raises(ConfigError, match=r"turnout\[msk\]"):
        client_options(Settings(**IAM, sasl_aws_region="eu-west-1"))
