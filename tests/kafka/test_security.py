"""TLS, SASL, access rules and topic policies, on a broker of their own, which also gets restarted."""

import base64
import json
import os
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import trustme
from aiohttp import web
from aiohttp.test_utils import TestServer as LoopbackServer
from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaConnectionError
from aiokafka.protocol.admin import CreateAclsRequest
from cryptography.hazmat.primitives import serialization

from tests.kafka import clients
from tests.kafka.clients import assert_each_once_in_context, blocking, numbered, send, verdicts
from tests.support.brokers import unique
from tests.support.cluster import SecuredBroker
from tests.support.worker import Deployment, Worker, wait_for
from turnout.devtools.toolchain.kafka import ensure_kafka
from turnout.errors import ConfigError, TurnoutError
from turnout.kafka.connection import check_connection, client_options
from turnout.kafka.failures import fatal_error
from turnout.kafka.topics import prepare_topics
from turnout.settings import Settings

PASSWORD = "correct-horse-battery"
MODULES = "org.apache.kafka.common.security"
TOPIC, GROUP, TRANSACTIONAL_ID = 2, 3, 5
READ, WRITE, DESCRIBE_CONFIGS = 3, 4, 10
LITERAL, PREFIXED, ALLOW = 3, 4, 3


def pkcs8(certificate, password=None):
    key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), None)
    lock = (
        serialization.BestAvailableEncryption(password.encode()) if password else serialization.NoEncryption()
    )
    return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock).decode()


def unsigned_token(lifetime):
    claims = {"sub": "ada", "iat": int(time.time()) - 7_200, "exp": int(time.time()) + lifetime}
    parts = (base64.urlsafe_b64encode(json.dumps(part).encode()) for part in ({"alg": "none"}, claims))
    return "".join(f"{part.decode().rstrip('=')}." for part in parts)


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    """`ada` may do anything, and `bob` nothing yet."""
    folder, authority, stranger = tmp_path_factory.mktemp("secrets"), trustme.CA(), trustme.CA()
    server, client = authority.issue_cert("127.0.0.1"), authority.issue_cert("client.test")
    impostor = stranger.issue_cert("client.test")
    files = {
        "ca": authority.cert_pem.bytes().decode(),
        "stranger": stranger.cert_pem.bytes().decode(),
        "cert": client.cert_chain_pems[0].bytes().decode(),
        "key": pkcs8(client, PASSWORD),
        "impostor": impostor.private_key_and_cert_chain_pem.bytes().decode(),
        "token": unsigned_token(3_600) + "\n",
        "expired": unsigned_token(-3_600),
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    scram = f"{MODULES}.scram.ScramLoginModule required;"
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.key": pkcs8(server),
        "ssl.keystore.certificate.chain": server.cert_chain_pems[0].bytes().decode(),
        "ssl.truststore.type": "PEM",
        "ssl.truststore.certificates": files["ca"],
        "listener.name.mutual.ssl.client.auth": "required",
        "ssl.principal.mapping.rules": "RULE:^.*$/ada/",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
        "listener.name.login.plain.sasl.jaas.config": f"{MODULES}.plain.PlainLoginModule required "
        f'user_ada="{PASSWORD}" user_bob="{PASSWORD}";',
        "listener.name.login.scram-sha-256.sasl.jaas.config": scram,
        "listener.name.login.scram-sha-512.sasl.jaas.config": scram,
        "listener.name.login.oauthbearer.sasl.jaas.config": f"{MODULES}.oauthbearer.OAuthBearerLoginModule "
        'required unsecuredLoginStringClaim_sub="broker";',
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:ada",
        "create.topic.policy.class.name": "Managed$Topics",
        "listener.name.login.oauthbearer.sasl.server.callback.handler.class": "Managed$Tokens",
    }
    kafka = ensure_kafka()
    classes = ["-cp", os.pathsep.join(map(str, [*kafka.jars.glob("*.jar"), folder]))]
    javac = [kafka.java, "-m", "jdk.compiler/com.sun.tools.javac.Main", "-proc:none", *classes, "-d", folder]
    subprocess.run([*javac, Path(__file__).with_name("Managed.java")], check=True)
    listeners = {"MUTUAL": "SSL", "LOGIN": "SASL_SSL"}
    with SecuredBroker(
        listeners=listeners, scram_users={"ada": PASSWORD}, properties=properties, java_options=classes
    ) as broker:
        yield SimpleNamespace(broker=broker, **{name: folder / name for name in files})


def credentials(secured, way):
    if way == "certificate":
        return {
            "bootstrap_servers": secured.broker.address("MUTUAL"),
            "security_protocol": "SSL",
            "ssl_ca_file": secured.ca,
            "ssl_cert_file": secured.cert,
            "ssl_key_file": secured.key,
            "ssl_key_password": PASSWORD,
        }
    password = {"sasl_username": "ada", "sasl_password": PASSWORD}
    return {
        "bootstrap_servers": secured.broker.address("LOGIN"),
        "security_protocol": "SASL_SSL",
        "ssl_ca_file": secured.ca,
        "sasl_mechanism": way,
        **({"sasl_token_file": secured.token} if way == "OAUTHBEARER" else password),
    }


@pytest.fixture
def deployment(secured):
    made = Deployment(secured.broker.bootstrap_servers)
    clients.create(made)
    send(made, numbered(range(3)))
    return made


@pytest.mark.parametrize("way", ["certificate", "SCRAM-SHA-512", "OAUTHBEARER"])
def test_the_worker_logs_in_and_keeps_its_secrets_out_of_the_logs(secured, deployment, way):
    with Worker(deployment, log_level="debug", **credentials(secured, way)) as worker:
        assert_each_once_in_context(verdicts(worker), 3)
    assert PASSWORD not in worker.log
    assert secured.token.read_text().strip() not in worker.log


def test_a_wrong_password_stops_the_worker_at_once(secured, deployment):
    with Worker(deployment, **credentials(secured, "PLAIN") | {"sasl_password": "tr0ub4dor"}) as worker:
        assert worker.wait_for_exit() == 1
    assert "the PLAIN login failed" in worker.log
    assert "tr0ub4dor" not in worker.log


@pytest.mark.parametrize(
    ("way", "setting", "wrong", "complaint"),
    [
        ("SCRAM-SHA-256", "sasl_password", "wrong", "the SCRAM-SHA-256 login failed"),
        ("OAUTHBEARER", "sasl_token_file", "expired", "the token was not accepted"),
        ("OAUTHBEARER", "sasl_token_file", "/nowhere", "sasl_token_file cannot be read"),
        ("PLAIN", "ssl_ca_file", "stranger", "its certificate is not trusted"),
        ("certificate", "ssl_cert_file", None, "Check ssl_cert_file"),
        ("certificate", "ssl_key_password", "wrong", "ssl_key_password, cannot be used"),
    ],
)
async def test_a_wrong_credential_is_named_and_not_waited_for(secured, way, setting, wrong, complaint):
    right = credentials(secured, way)
    await check_connection(Settings(**right))
    with pytest.raises(TurnoutError, match=complaint) as caught:
        await check_connection(Settings(**right | {setting: vars(secured).get(wrong, wrong)}))
    assert fatal_error(caught.value)


async def test_aiokafka_alone_does_not_say_that_a_login_failed(secured):
    wrong = Settings(**credentials(secured, "PLAIN") | {"sasl_password": "wrong"})
    producer = AIOKafkaProducer(**client_options(wrong))
    with pytest.raises(KafkaConnectionError, match="Unable to bootstrap"):
        await producer.start()
    await producer.stop()


async def test_a_certificate_from_another_authority_is_refused(secured):
    impostor = {"ssl_cert_file": secured.impostor, "ssl_key_file": None}
    with pytest.raises(TurnoutError, match="Check ssl_cert_file"):
        await check_connection(Settings(**credentials(secured, "certificate") | impostor))


async def test_plaintext_to_a_tls_port_suggests_the_protocol(secured):
    with pytest.raises(TurnoutError, match="is security_protocol PLAINTEXT right"):
        await check_connection(Settings(bootstrap_servers=secured.broker.address("LOGIN")))


async def test_a_token_is_got_with_client_credentials_and_kept_while_it_is_fresh(secured):
    grants = []

    async def grant(request):
        if (
            request.headers["Authorization"]
            != f"Basic {base64.b64encode(f'ada:{PASSWORD}'.encode()).decode()}"
        ):
            return web.Response(status=401)
        grants.append(dict(await request.post()))
        return web.json_response({"access_token": unsigned_token(3_600), "expires_in": 3_600})

    app = web.Application()
    app.router.add_post("/token", grant)
    async with LoopbackServer(app) as server:
        oauth = {"sasl_token_url": str(server.make_url("/token")), "sasl_token_scope": "kafka"}
        right = credentials(secured, "PLAIN") | oauth | {"sasl_mechanism": "OAUTHBEARER"}
        await check_connection(Settings(**right))
        await check_connection(Settings(**right))
        with pytest.raises(TurnoutError, match="sasl_token_url answered with status 401"):
            await check_connection(Settings(**right | {"sasl_password": "wrong"}))
    assert grants == [{"grant_type": "client_credentials", "scope": "kafka"}]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"sasl_password": "secret"}, "A login is set but unused"),
        ({"sasl_mechanism": "AWS_MSK_IAM"}, "A login is set but unused"),
        ({"security_protocol": "SASL_SSL", "sasl_extensions": {"a": "b"}}, "extensions are set but unused"),
        ({"ssl_ca_file": "ca.pem"}, "Certificates are set but unused"),
        ({"security_protocol": "ssl", "ssl_ca_file": "/nowhere"}, "ssl_ca_file cannot be used"),
        ({"security_protocol": "SASL_SSL"}, "needs sasl_username and sasl_password"),
        ({"security_protocol": "SASL_SSL", "sasl_mechanism": "OAUTHBEARER"}, "needs sasl_token_file"),
    ],
)
def test_security_settings_that_do_not_add_up_are_refused(settings, complaint):
    with pytest.raises(ConfigError, match=complaint):
        client_options(Settings(**settings))


async def test_sasl_extensions_reach_the_broker(secured):
    login = credentials(secured, "OAUTHBEARER")
    await check_connection(Settings(**login, sasl_extensions={"logicalCluster": "lkc-1"}))
    with pytest.raises(TurnoutError, match="OAUTHBEARER login failed"):
        await check_connection(Settings(**login, sasl_extensions={"logicalCluster": "lkc-2"}))


@pytest.mark.parametrize(("service", "has_small_segments"), [("floors", True), ("serverless", False)])
async def test_topics_are_made_without_the_tuning_that_a_policy_refuses(secured, service, has_small_segments):
    deployment = Deployment(secured.broker.bootstrap_servers, unique(service))
    async with clients.admin(deployment) as admin:
        topics = await prepare_topics(admin, Settings(**deployment.settings, partitions=1), create=True)
        config = (await admin.configs([deployment.state]))[deployment.state]
    assert topics.state.compacted
    assert (config["segment.bytes"] == str(50 * 2**20)) == has_small_segments


async def test_a_topic_that_a_policy_forbids_is_asked_for_with_only_what_it_needs(secured):
    deployment = Deployment(secured.broker.bootstrap_servers, unique("closed"))
    async with clients.admin(deployment) as admin:
        with pytest.raises(
            TurnoutError, match=r"console\. Create it with 1 partitions, cleanup.policy=compact\.$"
        ):
            await admin.create(deployment.state, 1, 1, {"cleanup.policy": "compact"}, {"segment.ms": "1"})


@blocking
async def allow_bob(deployment, kind, name, *operations, pattern=LITERAL):
    async with clients.admin(deployment) as admin:
        for operation in operations:
            request = CreateAclsRequest(kind, name, pattern, "User:bob", "*", operation, ALLOW)
            assert (await admin._send_request(request)).creation_responses[0][0] == 0


def test_each_missing_permission_is_named_and_the_documented_ones_are_enough(secured, deployment):
    allow_bob(deployment, TOPIC, deployment.turns, READ, DESCRIBE_CONFIGS)
    allow_bob(deployment, TOPIC, deployment.dispatch, WRITE, DESCRIBE_CONFIGS)
    allow_bob(deployment, TOPIC, deployment.dead, WRITE)
    allow_bob(deployment, TOPIC, deployment.state, READ, WRITE, DESCRIBE_CONFIGS)
    allow_bob(deployment, GROUP, deployment.group, READ)
    clients.create(deployment, deployment.dispatch)
    clients.create(deployment, deployment.dead)
    with Worker(deployment, **credentials(secured, "PLAIN") | {"sasl_username": "bob"}) as worker:
        assert worker.wait_for_exit() == 1
        assert f"{deployment.state} is missing and could not be created" in worker.log
        assert "cleanup.policy=compact" in worker.log
        clients.create(deployment, deployment.state, cleanup_policy="compact")

        assert worker.start().wait_for_exit() == 1
        assert "needs Write on transactional ids" in worker.log
        allow_bob(deployment, TRANSACTIONAL_ID, deployment.state, WRITE, pattern=PREFIXED)

        assert_each_once_in_context(verdicts(worker.start()), 3)
        assert "lacks DescribeConfigs" in worker.log
        worker.wait_for_log("Stop orders get no early signal")  # bob may neither make that topic nor see it


def test_the_worker_rides_out_a_crash_of_the_broker(secured, deployment):
    with Worker(deployment) as worker:
        verdicts(worker)  # a lone broker that dies in a transaction can leave it hanging: KAFKA-20734
        secured.broker.kill()
        wait_for(lambda: worker.status("/readyz") == 503, "/readyz to fail", seconds=8)
        with Worker(deployment) as latecomer:
            latecomer.wait_for_log("Waiting for Kafka")
            secured.broker.start()
            latecomer.wait_until_ready()
        send(deployment, numbered(range(3, 20)))
        assert_each_once_in_context(verdicts(worker), 20)
