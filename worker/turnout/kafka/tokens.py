"""Where an OAUTHBEARER login gets its token."""

import asyncio
import os
import time
from base64 import b64encode
from collections.abc import Awaitable, Callable
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote_plus

from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import AuthenticationFailedError, KafkaConnectionError

from turnout.errors import ConfigError
from turnout.settings import Settings

_REQUEST_SECONDS = 10
_ASSUMED_LIFETIME = 60


def token_provider(settings: Settings) -> AbstractTokenProvider:
    """Its failures are Kafka errors, since any other would end the aiokafka task that was reconnecting."""
    return _Provider(_source(settings).token, settings.sasl_extensions)


def _source(settings: Settings) -> "_AwsSigner | _TokenFile | _ClientCredentials":
    if settings.sasl_mechanism == "AWS_MSK_IAM":
        region = settings.sasl_aws_region or os.getenv("AWS_REGION") or os.getenv("AWS_DEFAULT_REGION")
        if not region:
            raise ConfigError("AWS_MSK_IAM needs sasl_aws_region, or the variable AWS_REGION.")
        return _AwsSigner(region)
    if settings.sasl_token_file is not None:
        return _TokenFile(settings.sasl_token_file)
    if settings.sasl_token_url and settings.sasl_username and settings.sasl_password:
        secret = settings.sasl_password.get_secret_value()
        return _shared_client(
            settings.sasl_token_url, settings.sasl_username, secret, settings.sasl_token_scope
        )
    raise ConfigError(
        "OAUTHBEARER needs sasl_token_file, or sasl_token_url with sasl_username and sasl_password."
    )


class _Provider(AbstractTokenProvider):  # type: ignore[misc]
    def __init__(self, fetch: Callable[[], Awaitable[str]], extensions: dict[str, str]) -> None:
        self._fetch = fetch
        self._extensions = extensions

    async def token(self) -> str:
        return await self._fetch()

    def extensions(self) -> dict[str, str]:
        return self._extensions


class _AwsSigner:
    def __init__(self, region: str) -> None:
        try:
            from aws_msk_iam_sasl_signer import MSKAuthTokenProvider
        except ImportError:
            raise ConfigError("AWS_MSK_IAM needs AWS's signer: pip install 'turnout[msk]'.") from None
        self._sign = partial(MSKAuthTokenProvider.generate_auth_token, region)

    async def token(self) -> str:
        from botocore.exceptions import ConnectionError, HTTPClientError

        try:
            token, _ = await asyncio.to_thread(self._sign)
        except (ConnectionError, HTTPClientError) as error:
            raise KafkaConnectionError(f"AWS gave no credentials: {type(error).__name__}") from None
        except Exception as error:  # with no credentials at all, the signer raises AttributeError
            raise AuthenticationFailedError(f"no usable AWS credentials: {type(error).__name__}") from None
        return str(token)


class _TokenFile:
    def __init__(self, path: Path) -> None:
        self._path = path

    async def token(self) -> str:
        try:
            return (await asyncio.to_thread(self._path.read_text, "utf-8-sig", "replace")).strip()
        except OSError as error:
            raise AuthenticationFailedError(f"sasl_token_file cannot be read: {error}") from None


class _ClientCredentials:
    def __init__(self, url: str, client_id: str, secret: str, scope: str | None) -> None:
        self._url = url
        self._login = f"{quote_plus(client_id)}:{quote_plus(secret)}"
        self._form = {"grant_type": "client_credentials"} | ({"scope": scope} if scope else {})
        self._token = ""
        self._renew_at = 0.0

    async def token(self) -> str:
        if not self._token or time.monotonic() >= self._renew_at:
            self._token, lifetime = await self._request()
            self._renew_at = time.monotonic() + lifetime / 2
        return self._token

    async def _request(self) -> tuple[str, float]:
        import aiohttp  # slow to import, and most commands never get here

        headers = {"Authorization": f"Basic {b64encode(self._login.encode()).decode()}"}
        try:
            async with (
                asyncio.timeout(_REQUEST_SECONDS),
                aiohttp.request("POST", self._url, data=self._form, headers=headers) as response,
            ):
                if response.status in (400, 401, 403, 404):
                    raise AuthenticationFailedError(f"sasl_token_url answered with status {response.status}")
                response.raise_for_status()
                grant = await response.json(content_type=None)
                return str(grant["access_token"]), float(grant.get("expires_in", _ASSUMED_LIFETIME))
        except (aiohttp.ClientError, TimeoutError, ValueError, KeyError, TypeError) as error:
            raise KafkaConnectionError(f"sasl_token_url gave no token: {type(error).__name__}") from None


_shared_client = cache(_ClientCredentials)
