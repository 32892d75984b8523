apiVersion: v2
name: storefront
version: 1.0.0
dependencies:
  - {name: cache, alias: sessions, version: 1.0.0}
