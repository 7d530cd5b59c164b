apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: turnout-server
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: turnout-server
  podMetricsEndpoints:
    - {port: http, interval: 15s}
