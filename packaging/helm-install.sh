#!/bin/sh
# The Helm plugin's install hook: builds probity, unless one is installed already.
set -eu

root=$HELM_PLUGIN_DIR/target/helm-plugin
if [ ! -d "$root" ] && command -v probity > /dev/null; then
  echo "The plugin will run $(command -v probity)."
elif command -v cargo > /dev/null; then
  cargo install --locked --force --path "$HELM_PLUGIN_DIR" --root "$root"
else
  echo "The plugin needs probity on PATH, or cargo to build it." >&2
  exit 1
fi
