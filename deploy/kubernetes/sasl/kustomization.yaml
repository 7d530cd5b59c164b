# SCRAM over TLS, for the workers, the server and for KEDA, with the user and password in the Secret named turnout.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [login.yaml]

patches:
  - target: {kind: Deployment, name: "turnout(-server)?"}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: TURNOUT_SECURITY_PROTOCOL, value: SASL_SSL}
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: TURNOUT_SASL_MECHANISM, value: SCRAM-SHA-512}
  - target: {kind: ScaledObject, name: turnout}
    patch: |
      - {op: add, path: /spec/triggers/0/metadata/tls, value: enable}
      - {op: add, path: /spec/triggers/0/metadata/sasl, value: scram_sha512}
      - {op: add, path: /spec/triggers/0/authenticationRef, value: {name: turnout}}
