# Unsafe: nothing asks the operator to replace the members.
apiVersion: druid.gardener.cloud/v1alpha1
kind: Etcd
metadata:
  name: kv
  namespace: shop
spec:
  replicas: 1
  labels: {app: kv}
  backup: {}
  etcd:
    clientPort: 2379
---
apiVersion: v1
kind: Secret
metadata:
  name: kv-ca
  namespace: shop
---
apiVersion: v1
kind: Secret
metadata:
  name: kv-server
  namespace: shop
