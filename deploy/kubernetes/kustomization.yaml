apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - deployment.yaml
  - disruption-budget.yaml
  - scaling.yaml # needs KEDA
  - pod-monitor.yaml # needs the Prometheus Operator

# `sasl` is for brokers that want TLS and a password. Put `server` before it for the HTTP server.
# components: [sasl]

# Set newName to where you pushed the image.
images:
  - name: turnout
    newName: turnout
    newTag: 0.1.0

# Each name gets a hash of the content, so a change here rolls the workers.
configMapGenerator:
  # KEDA reads these three from the workers' environment, so they stay out of turnout.toml.
  - name: turnout-kafka
    literals:
      - TURNOUT_BOOTSTRAP_SERVERS=kafka.kafka.svc:9092
      - TURNOUT_GROUP=turnout
      - TURNOUT_TURNS_TOPIC=chat.turns
  - name: turnout-settings
    files: [turnout.toml]
