{{- define "shop.live" -}}
echo checking
curl -s http://localhost:{{ .Values.port }}/live || exit 1
{{- end }}
