"""The web page and the WebSocket protocol: a client of the daemon, in a process of its own."""
