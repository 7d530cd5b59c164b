"""Follows the verdicts as a consumer sees them, to know how far the workers have come."""

import json
import time
from collections import Counter

from aiokafka import TopicPartition

from tests.faults.topics import OUTPUT_PARTITIONS, committed_reader


class Tail:
    def __init__(self, deployment):
        self.reached = {}
        """For each input partition, the highest offset that has a verdict."""
        self.normalizations = Counter()
        self.stops = 0
        self.overtaken = 0
        """Verdicts that came after that of a later turn, from the same input and in the same output."""
        self._latest = {}
        self.failed_assessments = 0
        self.longest_wait = 0.0
        """Seconds from sending a turn to seeing its verdict. Set it to zero to measure a stretch."""
        self._deployment = deployment

    def backlog(self, ends):
        """How many offsets lie between the verdicts and these `ends` of input partitions."""
        return sum(max(0, end - self.reached.get(partition, -1)) for partition, end in ends.items())

    async def run(self):
        async with committed_reader(self._deployment.servers) as reader:
            reader.assign([TopicPartition(self._deployment.dispatch, it) for it in range(OUTPUT_PARTITIONS)])
            async for record in reader:
                self._note(json.loads(record.value), record.partition)

    def _note(self, verdict, output):
        partition, offset = verdict["source"]["partition"], verdict["source"]["offset"]
        self.reached[partition] = max(offset, self.reached.get(partition, 0))
        latest = self._latest[partition, output] = max(offset, self._latest.get((partition, output), 0))
        self.overtaken += offset < latest
        self.stops += verdict["route"] == "stop"
        self.normalizations[verdict["normalization"]] += 1
        failure = (verdict["inputs"]["assessment"] or {}).get("failure")
        self.failed_assessments += failure not in (None, "cancelled")
        self.longest_wait = max(self.longest_wait, time.time() - verdict["metadata"]["sent"])
