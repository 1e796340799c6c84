"""The model families, a folder each."""

import os

# ONNX Runtime otherwise reports its use to Microsoft, from whichever process imports it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
