import json
import socket

from tests.support.commands import TURNOUT, started, turnout
from tests.support.server import Client, running_server


def test_threads_and_verdicts_survive_a_kill_and_sigterm_is_a_clean_exit(tmp_path):
    turn = {"thread_id": "t", "turn_id": "1", "text": "fix the login crash"}

    def serve():
        return started([*TURNOUT, "serve", "--port", "0", "--data-dir", tmp_path])

    def client_of(process):
        url = next(json.loads(line)["url"] for line in process.stderr if b"Serving." in line)
        return Client(int(url.removeprefix("http://127.0.0.1:")))

    with serve() as process:
        first = client_of(process).post(turn)
    with serve() as process:
        server = client_of(process)
        assert server.post(turn).body == first.body
        assert server.verdict("stop", thread_id="t")["refers_to"] == first.json["id"]
        process.terminate()
        assert process.wait(30) == 0
        assert b"login" not in process.stderr.read()


def test_a_data_folder_serves_one_server(tmp_path):
    with running_server(tmp_path):
        result = turnout("serve", "--port", 0, "--data-dir", tmp_path)
    assert (result.exit_code, "Another server uses" in result.stderr) == (1, True)


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = turnout("serve", "--port", taken.getsockname()[1], "--data-dir", tmp_path)
    assert (result.exit_code, "Choose another --port" in result.stderr) == (1, True)
