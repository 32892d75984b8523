apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Chart.Name }}
data:
  ping.sh: |
    curl -s http://localhost:6379/ping || exit 1
