"""Text to sound: reading a dictation back."""
