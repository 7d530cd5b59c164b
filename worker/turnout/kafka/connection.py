"""How every client reaches the brokers, and why it cannot."""

import ssl
from pathlib import Path
from typing import Any

from aiokafka import errors
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest

from turnout.errors import ConfigError, TurnoutError
from turnout.kafka.compat.patches import mend_reading
from turnout.kafka.failures import Setback
from turnout.kafka.tokens import token_provider
from turnout.settings import Settings

_PROBE_MS = 5_000
_LOGIN_ERRORS = (
    errors.SaslAuthenticationFailed,
    errors.AuthenticationFailedError,
    errors.UnsupportedSaslMechanismError,
    errors.IllegalSaslStateError,
)

mend_reading()


def client_options(settings: Settings) -> dict[str, Any]:
    """Keyword arguments for any aiokafka client. Raises ConfigError for settings that cannot work."""
    options: dict[str, Any] = {
        "bootstrap_servers": settings.bootstrap_servers,
        "client_id": "turnout",
        "security_protocol": settings.security_protocol,
    }
    # Going on without what these ask for would leave an operator believing that it is in use.
    if settings.security_protocol.endswith("SSL"):
        options["ssl_context"] = _tls_context(settings)
    elif settings.ssl_ca_file or settings.ssl_cert_file:
        raise ConfigError('Certificates are set but unused: set security_protocol to "SSL" or "SASL_SSL".')
    if settings.security_protocol.startswith("SASL"):
        options |= _login(settings)
    elif settings.sasl_password or settings.sasl_token_file:
        raise ConfigError(
            'A login is set but unused: set security_protocol to "SASL_SSL" or "SASL_PLAINTEXT".'
        )
    return options


async def check_connection(settings: Settings) -> None:
    """Log in to one broker, or raise with the cause, which aiokafka's clients keep to themselves.

    Raises Setback where waiting may help, and TurnoutError for a refused login or certificate.
    """
    options = client_options(settings)
    causes = []
    for host, port, _ in collect_hosts(options.pop("bootstrap_servers"), randomize=False):
        try:
            return await _greet(host, port, options)
        except (OSError, errors.KafkaError) as error:
            if refusal := _refusal(error, settings):
                raise TurnoutError(f"Cannot use the broker at {host}:{port}: {refusal}") from None
            causes.append(f"{host}:{port} {_silence(error, settings)}")
    raise Setback(f"No broker answers: {'; '.join(causes)}.")


async def _greet(host: str, port: int, options: dict[str, Any]) -> None:
    connection = await create_conn(host, port, request_timeout_ms=_PROBE_MS, **options)
    try:
        answer = await connection.send(MetadataRequest([]))
        if not answer.brokers and options.get("sasl_mechanism") == "OAUTHBEARER":
            # aiokafka takes a complaint about its token for a welcome. The broker then hangs up.
            try:
                await connection.send(MetadataRequest([]))
            except errors.KafkaConnectionError:
                raise errors.AuthenticationFailedError("the token was not accepted") from None
    finally:
        connection.close()


def _refusal(error: Exception, settings: Settings) -> str | None:
    cause = error.__cause__ or error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return (
            f"its certificate is not trusted ({cause.verify_message}). Check ssl_ca_file and the host's name."
        )
    if isinstance(cause, ssl.SSLError) and "ALERT" in (cause.reason or ""):
        return f"it refused the TLS connection ({cause.reason}). Check ssl_cert_file and ssl_key_file."
    if isinstance(error, _LOGIN_ERRORS):
        return f"the {settings.sasl_mechanism} login failed ({error}). Check the sasl_ settings."
    return None


def _silence(error: Exception, settings: Settings) -> str:
    if isinstance(error, TimeoutError):
        return "timed out"
    if isinstance(error, errors.KafkaError | ssl.SSLError | ConnectionResetError):
        certificate = ", with this client's certificate" if settings.security_protocol.endswith("SSL") else ""
        return (
            f"hung up ({error}); is security_protocol {settings.security_protocol} right for it{certificate}?"
        )
    return f"cannot be reached ({error})"


def _tls_context(settings: Settings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ssl_ca_file)
    except OSError as error:
        raise _unusable("ssl_ca_file", settings.ssl_ca_file, error) from None
    if settings.ssl_cert_file is not None:
        # With no password at all, OpenSSL would ask for one at the terminal.
        password = settings.ssl_key_password.get_secret_value() if settings.ssl_key_password else ""
        try:
            context.load_cert_chain(settings.ssl_cert_file, settings.ssl_key_file, password)
        except OSError as error:
            names = "ssl_cert_file, with ssl_key_file and ssl_key_password,"
            raise _unusable(names, settings.ssl_cert_file, error) from None
    return context


def _unusable(names: str, path: Path | None, error: OSError) -> ConfigError:
    return ConfigError(f"{names} cannot be used: {path}: {error.strerror or error}")


def _login(settings: Settings) -> dict[str, Any]:
    mechanism = settings.sasl_mechanism
    if mechanism == "OAUTHBEARER":
        return {"sasl_mechanism": mechanism, "sasl_oauth_token_provider": token_provider(settings)}
    if not settings.sasl_username or not settings.sasl_password:
        raise ConfigError(f"A {mechanism} login needs sasl_username and sasl_password.")
    return {
        "sasl_mechanism": mechanism,
        "sasl_plain_username": settings.sasl_username,
        "sasl_plain_password": settings.sasl_password.get_secret_value(),
    }
