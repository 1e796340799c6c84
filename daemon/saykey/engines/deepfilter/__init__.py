"""DeepFilterNet 3, the denoiser."""
