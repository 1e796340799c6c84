"""Silero's voice detector."""

from saykey.engines.interfaces import Part

# In a lane of its own, so that speech is still being found while a phrase is decoded.
VOICE_DETECTOR = Part(name="silero", engine="saykey.engines.silero.detector:VoiceDetector", lane="voice")
