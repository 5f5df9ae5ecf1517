# docs/install.md has the steps, and what the workers' nodes need.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lattice
resources:
  - settings.yaml
  - web.yaml
  - worker.yaml
  - network.yaml
images:
  - name: lattice
    newName: registry.example.com/lattice
    newTag: v1.2.3
