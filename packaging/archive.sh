#!/usr/bin/env bash
# Packs a binary with its man page and completions. Usage: archive.sh BINARY TARGET FOLDER
set -euo pipefail

binary=$1 target=$2 folder=$3
if [ -f "$binary.exe" ]; then binary=$binary.exe; fi

version=$("$binary" --version)
name=probity-${version#probity }-$target
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir -p "$stage/$name/completions" "$folder"
cp "$binary" "$stage/$name"
"$binary" man > "$stage/$name/probity.1"
"$binary" completions bash > "$stage/$name/completions/probity.bash"
"$binary" completions zsh > "$stage/$name/completions/_probity"
"$binary" completions fish > "$stage/$name/completions/probity.fish"
"$binary" completions powershell > "$stage/$name/completions/_probity.ps1"
tar -czf "$folder/$name.tar.gz" -C "$stage" "$name"
