# Squid as a plain egress proxy, which judges only where a request goes. Set SQUID_BIN to its full path.
name: squid
tool_version: "5.7" # change this to match your binary
proxy: [sh, squid/start.sh, "{listen}"]
