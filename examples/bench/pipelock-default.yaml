# Pipelock with its built-in detection. Set PIPELOCK_BIN to its full path.
name: pipelock-default
tool_version: 2.3.0 (4086512) # change this to match your binary
mcp_stdio: [sh, pipelock/start.sh, default, mcp, --, "{server}"]
mcp_http: [sh, pipelock/start.sh, default, mcp, --listen, "{listen}", --upstream, "{upstream}"]
proxy: [sh, pipelock/start.sh, default, run, --listen, "{listen}"]
