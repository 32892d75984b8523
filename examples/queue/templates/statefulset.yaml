apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
spec:
  serviceName: {{ .Release.Name }}
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      containers:
        - name: queue
          image: {{ .Values.image }}
          readinessProbe:
            timeoutSeconds: 15
            exec:
              command: [/scripts/ready.sh]
          volumeMounts:
            - {name: scripts, mountPath: /scripts}
            - {name: pod, mountPath: /etc/pod}
      volumes:
        - name: scripts
          configMap:
            name: {{ .Release.Name }}-scripts
            defaultMode: 0755
        - name: pod
          downwardAPI:
            items:
              - {path: labels, fieldRef: {fieldPath: metadata.labels}}
