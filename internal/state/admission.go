package state

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// LimitRanges are kept as their limits on containers and pods, with the API server's defaults.
var LimitRanges = newKind(Descriptor{
	Kind: "LimitRange", Resource: "limitranges", Versions: []string{"v1"}, Namespaced: true, Optional: true, Permission: PodAdmissionPermission,
}, func(_ *metadata, spec *corev1.LimitRangeSpec) (*[]corev1.LimitRangeItem, error) {
	spec.Limits = slices.DeleteFunc(spec.Limits, func(item corev1.LimitRangeItem) bool { return item.Type == corev1.LimitTypePersistentVolumeClaim })
	items := slices.Clone(spec.Limits)
	for i := range items {
		if item := &items[i]; item.Type == corev1.LimitTypeContainer {
			item.Default = workload.Overlay(item.Max, item.Default)
			item.DefaultRequest = workload.Overlay(workload.Overlay(item.Min, item.Default), item.DefaultRequest)
		}
	}
	return &items, nil
})

// Quota is a ResourceQuota.
type Quota struct {
	Hard, Used corev1.ResourceList
	// Scopes holds those of both spec.scopes and spec.scopeSelector.
	Scopes []corev1.ScopedResourceSelectorRequirement
}

type quotaBody struct {
	Spec   corev1.ResourceQuotaSpec `json:"spec"`
	Status struct {
		Used corev1.ResourceList `json:"used"`
	} `json:"status"`
}

// ResourceQuotas are kept with their limits on pods only.
var ResourceQuotas = newKindOf(Descriptor{
	Kind: "ResourceQuota", Resource: "resourcequotas", Versions: []string{"v1"}, Namespaced: true, Optional: true, Permission: PodAdmissionPermission,
}, func(_ *metadata, body *quotaBody, _ []byte) (*Quota, error) {
	for _, list := range []corev1.ResourceList{body.Spec.Hard, body.Status.Used} {
		maps.DeleteFunc(list, func(name corev1.ResourceName, _ resource.Quantity) bool { return !boundsPods(string(name)) })
	}
	quota := &Quota{Hard: body.Spec.Hard, Used: body.Status.Used}
	for _, scope := range body.Spec.Scopes {
		quota.Scopes = append(quota.Scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	if selector := body.Spec.ScopeSelector; selector != nil {
		quota.Scopes = append(quota.Scopes, selector.MatchExpressions...)
	}
	return quota, nil
})

func boundsPods(name string) bool {
	return slices.Contains([]string{"pods", "count/pods", "cpu", "memory", "ephemeral-storage"}, name) || strings.HasPrefix(name, "hugepages-") ||
		strings.HasPrefix(name, "limits.") || strings.HasPrefix(name, "requests.") && name != "requests.storage"
}

// RuntimeClass is what one adds to its pods.
type RuntimeClass struct {
	Overhead   nodev1.Overhead   `json:"overhead"`
	Scheduling nodev1.Scheduling `json:"scheduling"`
}

// RuntimeClasses are the cluster's RuntimeClasses.
var RuntimeClasses = newKindOf(Descriptor{
	Kind: "RuntimeClass", Group: nodev1.GroupName, Resource: "runtimeclasses", Versions: []string{"v1"}, Optional: true, Permission: PodAdmissionPermission,
}, func(_ *metadata, body *RuntimeClass, _ []byte) (*RuntimeClass, error) { return new(*body), nil })

// PriorityClass is what rules read of one.
type PriorityClass struct {
	GlobalDefault bool `json:"globalDefault"`
}

// PriorityClasses are the cluster's PriorityClasses.
var PriorityClasses = newKindOf(Descriptor{
	Kind: "PriorityClass", Group: "scheduling.k8s.io", Resource: "priorityclasses", Versions: []string{"v1"}, Optional: true, Permission: PodAdmissionPermission,
}, func(_ *metadata, body *PriorityClass, _ []byte) (*PriorityClass, error) { return new(*body), nil })

// WorkloadPriorityClasses are Kueue's, of which only the names are kept.
var WorkloadPriorityClasses = newKind(Descriptor{
	Kind: "WorkloadPriorityClass", Group: kueue.APIGroup, Resource: "workloadpriorityclasses", Versions: []string{"v1beta2", "v1beta1"},
	Optional: true, Permission: PodAdmissionPermission,
}, func(*metadata, *struct{}) (*struct{}, error) { return &struct{}{}, nil })
