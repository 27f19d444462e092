"""Text in and speech out over a WebSocket, in the protocol of vLLM-Omni."""
