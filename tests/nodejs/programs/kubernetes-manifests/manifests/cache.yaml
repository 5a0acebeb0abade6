apiVersion: v1
kind: Service
metadata: { name: cache, namespace: tools }
spec: { type: LoadBalancer, ports: [{ port: 6379 }] }
