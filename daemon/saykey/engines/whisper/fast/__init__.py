"""The fast path: Whisper's int8 weights on ONNX Runtime, with a short window and a silent tail."""
