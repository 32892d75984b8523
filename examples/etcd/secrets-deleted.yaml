# Safe only once no member mounts the Secrets.
apiVersion: druid.gardener.cloud/v1alpha1
kind: Etcd
metadata:
  name: kv
  namespace: shop
  annotations:
    gardener.cloud/operation: reconcile
spec:
  replicas: 1
  labels: {app: kv}
  backup: {}
  etcd:
    clientPort: 2379
