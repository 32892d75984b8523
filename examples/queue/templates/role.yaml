apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}-labeller
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch]
