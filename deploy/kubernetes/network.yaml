# All that these do not allow is denied to Lattice's pods.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: lattice
spec:
  podSelector:
    matchLabels: {app: lattice}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - {port: metrics}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
        - {port: 443} # GitHub and the package registries
        - {port: 5432} # Postgres
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: lattice-web
spec:
  podSelector:
    matchLabels: {app: lattice, role: web}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {port: http}
