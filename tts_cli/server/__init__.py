"""The HTTP server, and the client that reaches a warm one. Both routes share one worker."""
