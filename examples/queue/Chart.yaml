apiVersion: v2
name: queue
description: The objects of ../queue.yaml as a chart
version: 0.1.0
