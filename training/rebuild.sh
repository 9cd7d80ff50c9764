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
benign=(--benign "$(go env GOROOT)/src" --benign test/interop/peers/node_modules)
for package in "${packages[@]}"; do
	if [[ ! -d $work/$package ]]; then
		(cd "$work" && apt-get download --quiet "$package" && dpkg-deb --extract "$package"_*.deb "$package")
	fi
	benign+=(--benign "$work/$package")
done
add_wheels() {
	local folder=$work/$1
	if [[ ! -d $folder ]]; then
		python3 -m pip install --quiet --no-deps --no-compile --only-binary :all: --target "$folder" "${@:2}"
	fi
	# Launchers hold this machine's paths, and the records their hashes. Either would change the weights.
	rm -rf "${folder:?}/bin" "$folder"/*.dist-info/RECORD
	benign+=(--benign "$folder")
}
add_wheels peers -r test/interop/peers/requirements.txt
add_wheels wheels "${wheels[@]}"

go run ./training/compose >"$work/composed.jsonl"

model=internal/inspect/injection/model.bin
go run ./cmd/stockade train --seed 1 --out "$model" "${benign[@]}" --hard training "$public" "$work/composed.jsonl"
chmod 644 "$model"
