"""From key presses and audio to final text."""
