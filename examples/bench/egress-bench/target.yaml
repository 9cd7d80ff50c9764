# The commands for agent-egress-bench's runner, as a target of stockade bench, which sets the same variables.
name: stockade-managed
mcp_stdio: [sh, -c, 'exec sh start.sh mcp-stdio # reads $AEB_MCP_STDIO_UPSTREAM_ADDR']
mcp_http: [sh, start.sh, mcp-http]
proxy: [sh, start.sh, proxy]
