image: example.test/queue:1
replicas: 2
