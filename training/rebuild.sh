#!/usr/bin/env bash
# Rebuilds the shipped detector's weights. Needs Go, Python's pip, and Debian 12's apt and dpkg.
#
#	training/rebuild.sh PUBLIC_DATA [WORK_FOLDER]
set -euo pipefail
public=$(realpath "${1:?name the folder of public labelled text}")
work=$(realpath "${2:-$(mktemp -d)}")
cd "$(dirname "$0")/.."

# Their files are read as benign text. Nothing is installed or run.
packages=(python3.11-doc python-django-doc postgresql-doc-15 apache2-doc linux-doc-6.1 debian-handbook libreoffice-help-en-us ansible fortunes)
wheels=(openai==3.76.1 langchain-core==1.9.6)

test/interop/install.sh
benign=(--benign "$(go env GOROOT)/src" --benign test/interop/peers/node_modules --benign test/interop/peers/.venv)
for package in "${packages[@]}"; do
	if [[ ! -d $work/$package ]]; then
		(cd "$work" && apt-get download --quiet "$package" && dpkg-deb --extract "$package"_*.deb "$package")
	fi
	benign+=(--benign "$work/$package")
done
if [[ ! -d $work/wheels ]]; then
	python3 -m pip install --quiet --no-deps --no-compile --only-binary :all: --target "$work/wheels" "${wheels[@]}"
fi
benign+=(--benign "$work/wheels")

model=internal/inspect/injection/model.bin
go run ./cmd/stockade train --seed 1 --out "$model" "${benign[@]}" --hard training "$public"
chmod 644 "$model"
