#!/usr/bin/env bash
# Installs the clients that the tests in this folder drive: Python's into .venv, and a
# Node that reads NODE_USE_ENV_PROXY into .node, unless the one on PATH does.
set -euo pipefail
cd "$(dirname "$0")"

# A copy of the pins marks an install that finished.
if ! cmp -s requirements.txt .venv/.pins; then
	python3 -m venv --clear .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	cp requirements.txt .venv/.pins
fi

if ! PATH=$PWD/.node/bin:$PATH node --use-env-proxy --eval '' 2>/dev/null; then
	if ! command -v micromamba >/dev/null; then
		echo "these tests need Node 24.5 or later on PATH, or micromamba to install it" >&2
		exit 1
	fi
	rm -rf .node
	micromamba create --yes --quiet --prefix "$PWD/.node" --override-channels --channel conda-forge 'nodejs=24'
fi
