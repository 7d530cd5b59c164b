# `turnout serve` in front of the workers. It needs TURNOUT_SERVER_TOKEN in the Secret named turnout.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [deployment.yaml, service.yaml, pod-monitor.yaml]
