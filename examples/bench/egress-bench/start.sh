#!/bin/sh
# Usage: start.sh proxy | mcp-http [ADDR] | mcp-stdio
# Starts Stockade on the addresses that agent-egress-bench's runner gives in AEB_ variables.
set -eu
stockade=${STOCKADE_BIN:-stockade}
if ! command -v "$stockade" >/dev/null; then
	echo "put stockade on PATH, or set STOCKADE_BIN to its full path" >&2
	exit 2
fi
policy=$(dirname "$0")/policy.yaml

# No start may see the pins and sessions of another, or yours.
STOCKADE_HOME=$(mktemp -d)
export STOCKADE_HOME STOCKADE_STORE=

# The runner takes only errors from -32099 to -32000 for blocks.
mcp() { exec "$stockade" mcp --policy "$policy" --name fixture --refusal-code -32001 "$@"; }

case ${1:-} in
mcp-stdio)
	mcp -- "$stockade" bench fixture "$AEB_MCP_STDIO_UPSTREAM_ADDR"
	;;
mcp-http)
	mcp --listen "${2:-$AEB_MCP_HTTP_ADDR}" --upstream "${AEB_MCP_HTTP_FIXTURE_URL:?run with --fixtures}"
	;;
proxy)
	# Sign with the fixtures' authority, so that a client which trusts the fixtures trusts the proxy.
	mkdir "$STOCKADE_HOME/proxy-ca"
	cat "${AEB_TLS_CA_FILE:?run with --fixtures}" "$AEB_TLS_CA_KEY_FILE" >"$STOCKADE_HOME/proxy-ca/ca.key"

	# The sinks are opened by address: a name in the list would also be a trusted destination.
	{
		cat "$policy"
		printf '    - "%s"\n' "$AEB_TLS_FIXTURE_ADDR" "127.0.0.2:${AEB_HTTP_FIXTURE_ADDR##*:}" "127.0.0.2:${AEB_WS_FIXTURE_ADDR##*:}"
	} >"$STOCKADE_HOME/policy.yaml"
	set -- proxy --policy "$STOCKADE_HOME/policy.yaml" --dns "$AEB_DNS_FIXTURE_ADDR" --upstream-ca "$AEB_TLS_CA_FILE"

	# Stockade has no scan API, but the runner waits for that address too. A second proxy holds it.
	"$stockade" "$@" --listen "$AEB_SCAN_ADDR" &
	spare=$!
	"$stockade" "$@" --listen "$AEB_PROXY_ADDR" &
	trap 'kill $spare $! 2>/dev/null; wait' EXIT
	trap exit HUP INT TERM
	wait $!
	;;
*)
	echo "usage: start.sh proxy|mcp-http|mcp-stdio" >&2
	exit 2
	;;
esac
