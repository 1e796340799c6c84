"""/v1: the audio part of OpenAI's API. docs/api.md is its promise."""
