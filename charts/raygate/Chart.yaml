apiVersion: v2
name: raygate
description: An admission webhook that fills in and checks KubeRay objects
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [ray, kuberay, kueue, admission]
