"""Which models are on this machine, how they get here, and which one is used."""
