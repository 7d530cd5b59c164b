"""How every client reaches the brokers, and why it cannot."""

import ssl
from pathlib import Path
from typing import Any

from aiokafka import errors

from turnout.errors import ConfigError, TurnoutError
from turnout.kafka.compat.fetching import patch_fetcher
from turnout.kafka.compat.joining import join_once
from turnout.kafka.compat.login import collect_hosts, log_in
from turnout.kafka.failures import RetryableError
from turnout.kafka.tokens import token_provider
from turnout.settings import Settings

_LOGIN_ERRORS = (
    errors.SaslAuthenticationFailed,
    errors.AuthenticationFailedError,
    errors.UnsupportedSaslMechanismError,
    errors.IllegalSaslStateError,
)

COMMAND_TIMEOUT_SECONDS = 30
"""How long a command such as `send` or `tail` waits for a broker."""

patch_fetcher()
join_once()


def client_options(settings: Settings) -> dict[str, Any]:
    """Keyword arguments for any aiokafka client. Raises ConfigError for settings that cannot work."""
    options: dict[str, Any] = {
        "bootstrap_servers": settings.bootstrap_servers,
        "client_id": "turnout",
        "security_protocol": settings.security_protocol,
    }
    # Unused certificates or logins are refused, or an operator would believe that they are in use.
    if settings.security_protocol.endswith("SSL"):
        options["ssl_context"] = _tls_context(settings)
    elif settings.ssl_ca_file or settings.ssl_cert_file:
        raise ConfigError('Certificates are set but unused: set security_protocol to "SSL" or "SASL_SSL".')
    if settings.security_protocol.startswith("SASL"):
        options |= _login(settings)
    elif settings.sasl_password or settings.sasl_token_file or settings.sasl_mechanism == "AWS_MSK_IAM":
        raise ConfigError(
            'A login is set but unused: set security_protocol to "SASL_SSL" or "SASL_PLAINTEXT".'
        )
    return options


async def check_connection(settings: Settings) -> None:
    """Log in to one broker, or raise with the cause.

    Raises RetryableError where waiting may help, and TurnoutError for a refused login or certificate.
    """
    options = client_options(settings)
    causes = []
    for host, port, _ in collect_hosts(options.pop("bootstrap_servers"), randomize=False):
        try:
            return await log_in(host, port, options)
        except (OSError, errors.KafkaError) as error:
            if refusal := _refusal(error, settings):
                raise TurnoutError(f"Cannot use the broker at {host}:{port}: {refusal}") from None
            causes.append(f"{host}:{port} {_unreachable(error, settings)}")
    raise RetryableError(f"No broker answers: {'; '.join(causes)}.")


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


def _unreachable(error: Exception, settings: Settings) -> str:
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
    if settings.sasl_extensions and mechanism != "OAUTHBEARER":
        raise ConfigError('sasl_extensions are set but unused: set sasl_mechanism to "OAUTHBEARER".')
    if mechanism in ("OAUTHBEARER", "AWS_MSK_IAM"):
        return {"sasl_mechanism": "OAUTHBEARER", "sasl_oauth_token_provider": token_provider(settings)}
    if not settings.sasl_username or not settings.sasl_password:
        raise ConfigError(f"A {mechanism} login needs sasl_username and sasl_password.")
    return {
        "sasl_mechanism": mechanism,
        "sasl_plain_username": settings.sasl_username,
        "sasl_plain_password": settings.sasl_password.get_secret_value(),
    }
