{{/* Generated from internal/state by `make manifests`. Do not edit. */}}
{{- define "raygate.watchRules" -}}
- apiGroups: ["apiextensions.k8s.io"]
  resources: [customresourcedefinitions]
  resourceNames: [workloads.kueue.x-k8s.io]
  verbs: [list, watch]
- apiGroups: ["kueue.x-k8s.io"]
  resources: [localqueues]
  verbs: [list, watch]
- apiGroups: ["kueue.x-k8s.io"]
  resources: [clusterqueues]
  verbs: [list, watch]
- apiGroups: ["kueue.x-k8s.io"]
  resources: [cohorts]
  verbs: [list, watch]
- apiGroups: ["kueue.x-k8s.io"]
  resources: [resourceflavors]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list, watch]
- apiGroups: ["ray.io"]
  resources: [rayclusters]
  verbs: [list, watch]
- apiGroups: ["ray.io"]
  resources: [rayjobs]
  verbs: [list, watch]
- apiGroups: ["ray.io"]
  resources: [rayservices]
  verbs: [list, watch]
- apiGroups: ["rbac.authorization.k8s.io"]
  resources: [clusterrolebindings]
  verbs: [list, watch]
- apiGroups: ["workload.codeflare.dev"]
  resources: [appwrappers]
  verbs: [list, watch]
- apiGroups: ["apiextensions.k8s.io"]
  resources: [customresourcedefinitions]
  resourceNames: [rayjobs.ray.io]
  verbs: [list, watch]
- apiGroups: ["apps"]
  resources: [deployments]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [kueue-manager-config]
  verbs: [list, watch]
{{- if dig "podAdmission" true (.Values.context | default dict) }}
- apiGroups: [""]
  resources: [limitranges]
  verbs: [list, watch]
{{- end }}
{{- if dig "podAdmission" true (.Values.context | default dict) }}
- apiGroups: [""]
  resources: [resourcequotas]
  verbs: [list, watch]
{{- end }}
{{- if dig "podAdmission" true (.Values.context | default dict) }}
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [list, watch]
{{- end }}
{{- if dig "podAdmission" true (.Values.context | default dict) }}
- apiGroups: ["scheduling.k8s.io"]
  resources: [priorityclasses]
  verbs: [list, watch]
{{- end }}
{{- if dig "podAdmission" true (.Values.context | default dict) }}
- apiGroups: ["kueue.x-k8s.io"]
  resources: [workloadpriorityclasses]
  verbs: [list, watch]
{{- end }}
{{- if dig "podAdmission" true (.Values.context | default dict) }}
- apiGroups: ["node.k8s.io"]
  resources: [runtimeclasses]
  verbs: [list, watch]
{{- end }}
{{- if dig "nodes" true (.Values.context | default dict) }}
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
{{- end }}
{{- if dig "nodes" true (.Values.context | default dict) }}
- apiGroups: ["karpenter.sh"]
  resources: [nodepools]
  verbs: [list, watch]
{{- end }}
{{- if dig "volumes" true (.Values.context | default dict) }}
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [list, watch]
{{- end }}
{{- if dig "network" true (.Values.context | default dict) }}
- apiGroups: ["networking.k8s.io"]
  resources: [networkpolicies]
  verbs: [list, watch]
{{- end }}
{{- if dig "network" true (.Values.context | default dict) }}
- apiGroups: ["security.istio.io"]
  resources: [peerauthentications]
  verbs: [list, watch]
{{- end }}
{{- end -}}
