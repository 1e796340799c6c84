"""Measures Saykey against its peers: `python -m benchmarks CORPUS`."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
