#!/bin/sh
# `helm probity`.
set -eu

PATH=$HELM_PLUGIN_DIR/target/helm-plugin/bin:$PATH

case ${1-} in
  explain | help | --version) exec probity "$@" ;;
  check | trace | rbac) command=$1 && shift ;;
  *) command=check ;;
esac

# Helm keeps -n for itself, and says "default" when none was given.
if [ "${HELM_NAMESPACE:-default}" != default ]; then
  set -- --namespace "$HELM_NAMESPACE" "$@"
fi
exec probity "$command" "$@"
