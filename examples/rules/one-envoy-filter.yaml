# For a dump of a Gardener seed: kubectl get namespaces,envoyfilters --all-namespaces -o yaml
version: 1
rules:
  - id: one-envoy-filter
    for: object
    severity: error
    when: >-
      object.kind == 'Namespace'
      && object.metadata.labels[?'gardener.cloud/role'].orValue('') == 'shoot'
    require: >-
      [release.objects.filter(filter,
        filter.kind == 'EnvoyFilter'
        && filter.metadata.name == object.metadata.name
        && filter.metadata.labels[?'resources.gardener.cloud/managed-by'].orValue('') == 'gardener')
      ].all(managed, managed.size() == 1 && managed[0].metadata.namespace.startsWith('istio-ingress'))
    message: >-
      The API server of control plane {{ object.metadata.name }} may be unreachable: it needs exactly
      one managed EnvoyFilter of that name, in an istio-ingress namespace.
    help: Reconcile the Shoot, and remove any filter left behind in an ingress that it no longer uses.
