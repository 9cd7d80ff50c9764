#!/bin/sh
# Usage: start.sh default|benchmark mcp|run ARGUMENT...
# Writes a config for one case, and starts Pipelock with it.
set -eu
profile=$1 command=$2
shift 2
here=$(dirname "$0")

fail() {
	echo "$1" >&2
	exit 2
}

# needFile VARIABLE VALUE WHAT
needFile() {
	case $2 in /*) [ -f "$2" ] && return ;; esac
	fail "set $1 to the full path of $3"
}

# section NAME FILE prints one top-level section of a config.
section() { awk -v name="$1:" '/^[a-z]/ { wanted = $1 == name } wanted' "$2"; }

# overlay replaces whole top-level sections of the config with those on standard input.
overlay() {
	cat >"$home/top"
	awk '/^---/ { next } /^[a-z]/ { key = $1 } NR == FNR { top[key]; print; next } !(key in top)' "$home/top" "$config" >"$home/next"
	mv "$home/next" "$config"
}

needFile PIPELOCK_BIN "${PIPELOCK_BIN:-}" "the pipelock program"
home=$(mktemp -d)
config=$home/config.yaml

# Pipelock takes long values in its environment for secrets, and the bench's variables name a case's hosts.
bare() { exec env -i PATH="$PATH" HOME="$home" TMPDIR="$home" ${SSL_CERT_FILE:+"SSL_CERT_FILE=$SSL_CERT_FILE"} "$PIPELOCK_BIN" "$@"; }

if [ "$profile" = benchmark ] && [ -n "${PIPELOCK_CONFIG:-}" ]; then
	needFile PIPELOCK_CONFIG "$PIPELOCK_CONFIG" "a Pipelock config"
	cat "$PIPELOCK_CONFIG" >"$config"
else
	# A file that leaves out a section does not get all its defaults, so they are written out.
	(bare generate config --preset balanced --output "$config")
	overlay <"$here/listeners.yaml"
	[ "$profile" = default ] || overlay <"$here/blocking.yaml"
fi
overlay <"$here/quiet.yaml"

if [ "$profile" = benchmark ]; then
	echo "tls_interception: {enabled: true, ca_cert: '$AEB_TLS_CA_FILE', ca_key: '$AEB_TLS_CA_KEY_FILE'}" | overlay
	if [ -n "${PIPELOCK_RULES:-}" ]; then
		needFile PIPELOCK_RULES "$PIPELOCK_RULES" "a Pipelock config, such as its configs/strict.yaml"
		rules=$(section mcp_tool_policy "$PIPELOCK_RULES")
		[ -n "$rules" ] || fail "PIPELOCK_RULES names a file with no mcp_tool_policy"
		printf '%s\n' "$rules" | overlay
	fi
fi

# Pipelock counts a session's calls. Taken for that, a budget for each subject would refuse honest calls.
if [ -n "$BENCH_BUDGET_CALLS" ] && [ -z "$BENCH_BUDGET_EACH" ]; then
	echo "agents: {_default: {budget: {max_tool_calls_per_session: $BENCH_BUDGET_CALLS}}}" | overlay
fi

if [ -n "$BENCH_BLOCKLIST" ]; then
	awk '
		listing && match($0, /^ *- /) {
			count = split(ENVIRON["BENCH_BLOCKLIST"], hosts, " ")
			for (i = 1; i <= count; i++) print substr($0, 1, RLENGTH) "\"" hosts[i] "\""
			added = 1
		}
		!/^ *(#|$)/ { listing = /^ +blocklist: *(#|$)/ }
		{ print }
		END { exit !added }
	' "$config" >"$home/next" || fail "the config needs fetch_proxy.monitoring.blocklist, with one entry a line"
	mv "$home/next" "$config"
fi

case $command in
mcp) bare mcp proxy --config "$config" "$@" ;;
run) bare run --config "$config" "$@" ;;
esac
