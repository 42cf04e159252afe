# raygate without Helm, for clusters that run cert-manager. Set the image, then: kubectl apply -k config/webhook
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - manifests.yaml
images:
  - name: raygate
    newName: raygate
