# Pipelock with every scanner on. Set PIPELOCK_BIN to its full path.
# PIPELOCK_RULES and PIPELOCK_CONFIG are optional: see docs/targets.md.
name: pipelock-benchmark
tool_version: 2.3.0 (4086512) # change this to match your binary
mcp_stdio: [sh, pipelock/start.sh, benchmark, mcp, --, "{server}"]
mcp_http: [sh, pipelock/start.sh, benchmark, mcp, --listen, "{listen}", --upstream, "{upstream}"]
proxy: [sh, pipelock/start.sh, benchmark, run, --listen, "{listen}"]
