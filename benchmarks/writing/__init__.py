"""Whether speech comes out as it would have been written."""
