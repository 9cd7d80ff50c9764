#!/usr/bin/env bash
# Installs the pinned clients and servers that the tests in this folder drive,
# into peers/node_modules and peers/.venv. Needs Node 20 and Python 3.11, or later.
set -euo pipefail
cd "$(dirname "$0")/peers"

# A copy of each list of pins marks an install that finished.
if ! cmp -s package-lock.json node_modules/.pins; then
	npm ci --ignore-scripts --no-audit --no-fund
	cp package-lock.json node_modules/.pins
fi

if ! cmp -s requirements.txt .venv/.pins; then
	python3 -m venv --clear .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	cp requirements.txt .venv/.pins
fi
