apiVersion: v1
kind: Service
metadata: { name: cache, namespace: tools }
