"""Turnout on one machine: the toolchain, a broker, the demo and the doctor."""
