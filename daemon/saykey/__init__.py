"""Hold a key, speak, and the words are typed."""
