# These win over the config.yaml in the secret "lattice", whose paths are those of another machine.
apiVersion: v1
kind: ConfigMap
metadata:
  name: lattice
data:
  LATTICE_PRIVATE_KEY_FILE: /etc/lattice/app.pem
  # Every pod signs records with this one key.
  LATTICE_SIGNING_KEY_FILE: /etc/lattice/signing.key
  LATTICE_METRICS_LISTEN: ":9464"
