ha: false
port: 8080
stop: |
  echo stopping
  curl -s -X POST http://localhost:{{ .Values.port }}/stop || exit 1
