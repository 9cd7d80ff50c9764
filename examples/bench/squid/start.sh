#!/bin/sh
# Usage: start.sh ADDR
# Writes a config for one case, and starts Squid with it.
set -euf
case ${SQUID_BIN:-} in /*) [ -x "$SQUID_BIN" ] ;; *) false ;; esac || {
	echo "set SQUID_BIN to the full path of the squid program, such as /usr/sbin/squid" >&2
	exit 2
}
config=$(mktemp)
{
	echo "http_port $1"
	if [ -n "$BENCH_BLOCKLIST" ]; then
		echo "acl blocklist dstdomain -n $BENCH_BLOCKLIST"
		echo "http_access deny blocklist"
	fi
	cat "$(dirname "$0")/squid.conf"
} >"$config"
# The service name keeps its shared memory apart from another Squid's.
exec "$SQUID_BIN" -N -n "bench$$" -f "$config"
