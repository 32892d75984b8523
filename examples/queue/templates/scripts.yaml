apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-scripts
data:
  labels.sh: |
    account=/var/run/secrets/kubernetes.io/serviceaccount

    publish_role() {
      if grep -qx "leader=\"$1\"" /etc/pod/labels; then
        return 0
      fi
      local auth="Authorization: Bearer $(cat $account/token)"
      local pod="api/v1/namespaces/$(cat $account/namespace)/pods/$HOSTNAME"
      local change="{\"metadata\":{\"labels\":{\"leader\":\"$1\"}}}"
      if ! curl -sS -m 5 -o /dev/null --cacert $account/ca.crt -X PATCH -d "$change" \
          -H "$auth" -H 'Content-Type: application/merge-patch+json' \
          "https://kubernetes.default.svc/$pod"; then
        if ! curl -sS -m 5 -o /dev/null --cacert $account/ca.crt -X PATCH -d "$change" \
            -H "$auth" -H 'Content-Type: application/merge-patch+json' \
            "https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT/$pod"; then
          echo "could not publish the role" >&2
          exit 1
        fi
      fi
    }
  ready.sh: |
    #!/bin/bash
    . /scripts/labels.sh
    case "$(queuectl role)" in
      leader) publish_role true ;;
      follower) publish_role false ;;
      *) echo "still starting" >&2; exit 1 ;;
    esac
    exit 0
