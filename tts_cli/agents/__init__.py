"""The MCP server, which gives an agent a voice."""
