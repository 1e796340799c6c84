"""The microphone and audio files."""
