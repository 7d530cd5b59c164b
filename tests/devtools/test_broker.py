import asyncio
import os
import select
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError

from tests.support.brokers import PATIENCE, create_topic, read_committed, unique, write
from tests.support.cluster import Cluster, SecuredBroker
from turnout.devtools.broker import Broker, free_port
from turnout.devtools.broker.config import properties_file
from turnout.errors import TurnoutError


async def test_only_committed_transactions_are_read(broker):
    servers = broker.bootstrap_servers
    topic = await create_topic(servers)
    async with AIOKafkaProducer(bootstrap_servers=servers, transactional_id=unique("writer")) as producer:
        await producer.begin_transaction()
        await producer.send_and_wait(topic, b"aborted")
        await producer.abort_transaction()
        async with producer.transaction():
            await producer.send_and_wait(topic, b"committed")

    assert await read_committed(servers, topic, 1) == [b"committed"]


async def test_a_transaction_left_open_is_aborted_and_frees_its_readers(broker):
    servers = broker.bootstrap_servers
    topic = await create_topic(servers)
    async with AIOKafkaProducer(
        bootstrap_servers=servers, transactional_id=unique("writer"), transaction_timeout_ms=1500
    ) as producer:
        await producer.begin_transaction()
        await producer.send_and_wait(topic, b"abandoned")
        await write(servers, topic, b"later")

        assert await read_committed(servers, topic, 1) == [b"later"]


async def test_an_extra_listener_checks_passwords_and_outlives_the_thread_that_started_it():
    login = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
    broker = SecuredBroker(
        listeners={"LOGIN": "SASL_PLAINTEXT"},
        scram_users={"ada": "right"},
        properties={
            "sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "listener.name.login.scram-sha-512.sasl.jaas.config": login,
        },
    )
    ada = {
        "security_protocol": "SASL_PLAINTEXT",
        "sasl_mechanism": "SCRAM-SHA-512",
        "sasl_plain_username": "ada",
    }
    with ThreadPoolExecutor(1) as thread:
        thread.submit(broker.start, wait=False).result()
    pid = broker.pid

    with broker:
        topic = await create_topic(broker.bootstrap_servers)
        with pytest.raises(KafkaError):
            await write(broker.address("LOGIN"), topic, b"refused", sasl_plain_password="wrong", **ada)
        await write(broker.address("LOGIN"), topic, b"let in", sasl_plain_password="right", **ada)
        assert await read_committed(broker.bootstrap_servers, topic, 1) == [b"let in"]
        assert broker.pid == pid

    assert not broker.running
    assert not broker.data_dir.exists()


async def test_a_cluster_serves_without_one_node_and_takes_it_back():
    with Cluster() as cluster:
        first, second, _ = cluster.nodes
        topic = await create_topic(cluster.bootstrap_servers, replicas=3)
        await write(cluster.bootstrap_servers, topic, b"with three")

        first.stop()
        await write(second.bootstrap_servers, topic, b"with two", enable_idempotence=True)
        cluster.start()

        assert await read_committed(first.bootstrap_servers, topic, 2) == [b"with three", b"with two"]


async def test_a_broker_ends_when_its_parent_is_killed(tmp_path):
    # The broker inherits the pipe's writing end, so the pipe ends when the broker does.
    reading, writing = os.pipe()
    script = f"""
import functools, os, subprocess
from turnout.devtools.broker import Broker
subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[{writing}])
broker = Broker(data_dir={str(tmp_path)!r})
broker.start(wait=False)
assert broker.running
os.kill(os.getpid(), 9)
"""
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", script, pass_fds=[writing])
    os.close(writing)
    assert await parent.wait() == -9

    ended, _, _ = select.select([reading], [], [], PATIENCE)
    os.close(reading)
    assert ended


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", free_port())) as other:
        port = other.getsockname()[1]
        broker = Broker(port=port)
        with pytest.raises(TurnoutError, match=f"127.0.0.1:{port}: address already in use"), broker:
            pass

    assert not broker.data_dir.exists()


def test_a_failed_start_gives_kafkas_own_reason():
    broker = Broker(properties={"num.partitions": "many"})
    with pytest.raises(TurnoutError, match=r"Invalid value many for configuration num\.partitions"), broker:
        pass


def test_a_data_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(TurnoutError, match=r"cannot keep its data in .*file/data"):
        Broker(data_dir=tmp_path / "file" / "data").start()


def test_properties_are_escaped_for_java():
    written = properties_file({"pem": "a\nb\\c", "path": "/é/😀", "flag": False})

    assert written == "pem=a\\u000ab\\u005cc\npath=/\\u00e9/\\ud83d\\ude00\nflag=false\n"
