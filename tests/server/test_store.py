import sqlite3
from contextlib import closing

import pytest

from tests.support.server import running_server
from turnout.domain.thread import NEW_THREAD
from turnout.server.store import Erased, Store, StoredVerdict, StoreError, erase, store_path
from turnout.settings import Settings


def put(store, name, size=10):
    with store.transaction():
        store.put_thread(name, NEW_THREAD, "u-9")
        store.put_verdict(name, name, StoredVerdict(name, b"x" * size))


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


def test_records_are_forgotten_after_thread_ttl(tmp_path):
    now = 0
    with closing(Store(Settings(data_dir=tmp_path, thread_ttl=100), lambda: now)) as store:
        put(store, "old")
        now = 60
        put(store, "new")
        now = 120
        assert (store.thread("old"), store.thread("new")) == (None, NEW_THREAD)
        store.expire()
        assert (store.verdict_for("old"), store.verdict_for("new").id) == (None, "new")


def test_the_oldest_records_make_room(tmp_path):
    settings, ticks = Settings(data_dir=tmp_path, store_max_mb=2), iter(range(10**6))
    with closing(Store(settings, lambda: next(ticks))) as store:
        for number in range(200):
            put(store, str(number), 50_000)
        kept = [number for number in range(200) if store.verdict_for(str(number))]
        assert (store.thread("0"), store.thread("199")) == (None, NEW_THREAD)
    assert len(kept) > 30 and kept == list(range(kept[0], 200))
    assert len(on_disk(tmp_path)) < 2.1 * 2**20


def test_erasing_a_requester_leaves_none_of_their_words_on_disk_while_the_server_runs(tmp_path):
    with running_server(tmp_path) as server:
        server.verdict("fix the zebra crash", thread_id="shared", requester="ann")
        server.verdict("stop", thread_id="shared", requester="bo")
        server.verdict("fix the zebra page", requester="ann")
        server.verdict("yes", requester="bo", context=[{"text": "a zebra", "requester": "ann"}])
        server.verdict("fix the otter crash", thread_id="other", requester="anna")
        assert b"zebra" in on_disk(tmp_path)

        assert erase(Settings(data_dir=tmp_path), requester="ann") == Erased(threads=1, verdicts=4)

        assert b"zebra" not in on_disk(tmp_path) and b"otter" in on_disk(tmp_path)
        assert server.verdict("thanks", thread_id="shared")["context"] == []
        assert erase(Settings(data_dir=tmp_path), thread_id="other") == Erased(threads=1, verdicts=1)
        assert b"otter" not in on_disk(tmp_path)


def test_erasing_makes_no_store(tmp_path):
    assert erase(Settings(data_dir=tmp_path), requester="ann") == Erased()
    assert not list(tmp_path.iterdir())


def test_only_its_owner_can_read_the_store(tmp_path):
    settings = Settings(data_dir=tmp_path)
    Store(settings).close()
    assert store_path(settings).stat().st_mode & 0o077 == 0


def test_a_store_that_cannot_be_used_is_named_and_left_as_it_is(tmp_path):
    settings = Settings(data_dir=tmp_path)
    with closing(sqlite3.connect(store_path(settings))) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="a newer version"):
        Store(settings)
    store_path(settings).write_text("some other file")
    with pytest.raises(StoreError, match=r"turnout\.db: file is not a database"):
        Store(settings)
    assert store_path(settings).read_text() == "some other file"
