"""Spoken commands, told from ordinary words by their neighbours and their pauses."""
