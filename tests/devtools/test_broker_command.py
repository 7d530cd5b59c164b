import asyncio
import signal
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from tests.support.brokers import PATIENCE, create_topic, read_committed, write
from turnout.devtools.broker import Broker, free_port
from turnout.errors import TurnoutError

TURNOUT = Path(sys.executable).with_name("turnout")


@asynccontextmanager
async def broker_command(data_dir, stop_signal):
    port = free_port()
    process = await asyncio.create_subprocess_exec(
        TURNOUT, "broker", "--port", str(port), "--data-dir", data_dir, stdout=asyncio.subprocess.PIPE
    )
    try:
        ready = await asyncio.wait_for(process.stdout.readline(), PATIENCE)
        assert f"ready on 127.0.0.1:{port}".encode() in ready
        yield f"127.0.0.1:{port}"
    finally:
        process.send_signal(stop_signal)
        await process.wait()
    assert process.returncode == 0
    assert (data_dir / "kafka-storage" / ".kafka_cleanshutdown").exists()


async def test_data_outlasts_a_clean_stop_and_a_change_of_port(tmp_path):
    data_dir = tmp_path / "my data, kept"

    async with broker_command(data_dir, signal.SIGTERM) as servers:
        topic = await create_topic(servers)
        await write(servers, topic, b"kept")
        with pytest.raises(TurnoutError, match="Another broker is using"):
            Broker(data_dir=data_dir).start()

    async with broker_command(data_dir, signal.SIGINT) as servers:
        assert await read_committed(servers, topic, 1) == [b"kept"]
