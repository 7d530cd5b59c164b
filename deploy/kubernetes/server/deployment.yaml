apiVersion: apps/v1
kind: Deployment
metadata:
  name: turnout-server
spec:
  # The threads are the workers', and each server reads every verdict, so a retry may go to any.
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: turnout-server
  template:
    metadata:
      labels:
        app.kubernetes.io/name: turnout-server
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: turnout
          args: [serve, --host, 0.0.0.0, --data-dir, /data]
          env:
            - {name: TURNOUT_CONFIG, value: /etc/turnout/turnout.toml}
          envFrom:
            - configMapRef: {name: turnout-kafka}
            - secretRef: {name: turnout}
          ports:
            - {name: http, containerPort: 8787}
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 45}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 8}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 4}
          resources:
            requests: {cpu: 100m, memory: 384Mi}
            limits: {cpu: "1", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: settings, mountPath: /etc/turnout, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: data
          emptyDir: {sizeLimit: 1Gi}
        - name: settings
          configMap: {name: turnout-settings}
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
