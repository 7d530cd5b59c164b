"""What every worker's start needs and a fork can share. Prolog is left out, since it must not be forked."""

import gc

import anthropic  # noqa: F401

import tests.faults.workers.injector  # noqa: F401
import turnout.kafka.worker.serve
import turnout.models.client  # noqa: F401
from turnout.engine.loading import load_rules
from turnout.settings import Settings

load_rules(Settings())
gc.freeze()
