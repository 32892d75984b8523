# An abridged `kubectl get etcd,statefulset,pod -o yaml`, after the pod is replaced.
apiVersion: v1
kind: List
items:
  - apiVersion: druid.gardener.cloud/v1alpha1
    kind: Etcd
    metadata:
      name: kv
      namespace: shop
      resourceVersion: "4200"
    spec:
      replicas: 1
      etcd: {clientPort: 2379}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: kv
      namespace: shop
      resourceVersion: "4200"
      labels: {app.kubernetes.io/managed-by: etcd-druid}
      ownerReferences: [{kind: Etcd, name: kv}]
    spec:
      replicas: 1
      template:
        spec:
          containers: [{name: etcd}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: kv-0
      namespace: shop
      resourceVersion: "4200"
      ownerReferences: [{kind: StatefulSet, name: kv}]
    spec:
      containers: [{name: etcd}]
