version: 1
rules:
  - id: probe-calls-service
    for: request
    # A `*` stands for text that only the running pod knows, such as its own address.
    when: >-
      script.isProbe && !request.isApi && !request.host.contains('*')
      && !(request.host in ['localhost', '0.0.0.0', '[::1]']) && !request.host.startsWith('127.')
    require: >-
      release.objects.exists(service,
        service.kind == 'Service'
        && service.metadata.name in request.host.split('.')
        && has(service.spec.selector)
        && service.spec.selector.all(label,
          label in script.podLabels && script.podLabels[label] == service.spec.selector[label]))
    message: >-
      An outage of {{ request.host }} will fail the {{ script.kind }} of every pod of
      {{ object.kind }} {{ object.metadata.name }} at once.
    help: Probe only the container itself, and let the application wait for what it depends on.
