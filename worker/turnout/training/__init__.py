"""Fitting the scorer and the encoder."""
