{{/* Each script reaches the ConfigMap in another way. */}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-scripts
data:
  ready.sh: |
    {{- if .Values.ha }}
    echo asking the peer
    curl -s http://peer:{{ .Values.port }}/ready || exit 1
    {{- else }}
    echo alone
    {{- end }}
    echo asking ourselves
    curl -s http://localhost:{{ .Values.port }}/ready || exit 1
  live.sh: |
    {{- include "shop.live" . | nindent 4 }}
  warm.sh: {{ .Files.Get "files/warm.sh" | quote }}
  stop.sh: |
    {{- tpl .Values.stop . | nindent 4 }}
