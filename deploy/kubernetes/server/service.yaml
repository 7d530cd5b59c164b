apiVersion: v1
kind: Service
metadata:
  name: turnout-server
spec:
  selector:
    app.kubernetes.io/name: turnout-server
  ports:
    - {name: http, port: 8787, targetPort: http}
