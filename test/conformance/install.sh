#!/usr/bin/env bash
# Installs two pinned releases of the official MCP conformance suite, and the
# Node 22 that they need, into suite/node_modules.
set -euo pipefail
cd "$(dirname "$0")/suite"

# A copy of the pins marks an install that finished.
if ! cmp -s package-lock.json node_modules/.pins; then
	npm ci --ignore-scripts --no-audit --no-fund
	npm rebuild node # its script fetches the build for this system
	cp package-lock.json node_modules/.pins
fi
