{{/*
The CEL condition for an update that may pass while raygate is down. The API server gives an expression a cost of
1,000,000, and each question to the authorizer takes 350,000 of it, so the cheap tests come first.
*/}}
{{- define "raygate.mayFailOpen" -}}
// The object goes with its last finalizer.
has(oldObject.metadata.deletionTimestamp) && size(object.metadata.?finalizers.orValue([])) == 0 ||
// Custom rules can read any label or annotation.
object.metadata.?labels == oldObject.metadata.?labels &&
object.metadata.?annotations == oldObject.metadata.?annotations &&
object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
(object.?spec == oldObject.?spec ||
  {{- include "raygate.autoscales" . | nindent 2 }}) ||
{{ include "raygate.byController" . }}
{{- end -}}

{{/*
Ray's autoscaler runs under an account that the tenant can use too, so it is known by what it changes. Groups are
compared by a written-out list of indexes, since CEL's comprehensions have no index before Kubernetes 1.32.
*/}}
{{- define "raygate.autoscales" -}}
{{- $maxGroups := 100 -}}
// Ray's autoscaler scales within the stored maxReplicas, or suspends an idle cluster.
request.kind.kind == 'RayCluster' &&
request.userInfo.username.startsWith('system:serviceaccount:' + request.namespace + ':') &&
oldObject.?spec.?enableInTreeAutoscaling.orValue(false) && has(object.spec) &&
[object.spec, oldObject.spec].all(spec, spec.all(key,
  key == 'workerGroupSpecs' || key == 'idleSuspend' && object.spec.?idleSuspend.orValue(false) ||
  object.spec[?key] == oldObject.spec[?key])) &&
[object.spec.?workerGroupSpecs.orValue([])].all(groups, [oldObject.spec.?workerGroupSpecs.orValue([])].all(stored,
  size(groups) == size(stored) && size(groups) <= {{ $maxGroups }} &&
  {{ until $maxGroups | toJson }}.all(i, i >= size(groups) ||
    [groups[i], stored[i]].all(group, group.all(key,
      key in ['replicas', 'scaleStrategy'] || groups[i][?key] == stored[i][?key])) &&
    [stored[i].?maxReplicas, stored[i].?replicas].exists(limit, groups[i].?replicas.orValue(0) <= limit.orValue(0)))))
{{- end -}}

{{/*
The default accounts are those of pkg/policy. The ClusterRoles of KubeRay and of Kueue both name rayclusters/status.
A wildcard does not count, since a GitOps tool has one and writes on behalf of users. The garbage collector, which
removes ownerReferences, has only a wildcard, and so is named.
*/}}
{{- define "raygate.byController" -}}
{{- $policy := .Values.policy | default dict -}}
{{- $operators := dig "operatorAccounts" (list "ray-system/kuberay-operator" "kuberay-system/kuberay-operator") ($policy.kuberay | default dict) -}}
{{- $kueue := dig "controllerAccounts" (list "kueue-system/kueue-controller-manager") ($policy.kueue | default dict) -}}
{{- $users := list "system:kube-controller-manager" "system:serviceaccount:kube-system:generic-garbage-collector" -}}
{{- range concat ($operators | default list) ($kueue | default list) -}}
{{- $users = append $users (regexReplaceAll "^([^:/]*)/([^:]*)$" . "system:serviceaccount:${1}:${2}") -}}
{{- end -}}
// A controller is listed, or has a right in all namespaces that no tenant can grant.
request.userInfo.username in {{ toJson $users }} ||
request.userInfo.username.startsWith('system:serviceaccount:') &&
authorizer.group('ray.io').resource('rayclusters').subresource('status').check('update').allowed() &&
!authorizer.group('ray.io').resource('*').check('update').allowed()
{{- end -}}
