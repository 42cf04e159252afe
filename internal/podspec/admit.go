package podspec

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	podresource "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/workload"
)

// admit makes the changes that the API server's defaults and admission plug-ins make.
func (p *Pod) admit(namespace string, cluster *state.Snapshot) {
	var defaults corev1.ResourceRequirements
	for _, items := range state.LimitRanges.List(cluster, namespace) {
		for _, item := range *items {
			if item.Type == corev1.LimitTypeContainer {
				p.Unsure = p.Unsure || disagree(defaults.Limits, item.Default) || disagree(defaults.Requests, item.DefaultRequest)
				defaults.Limits, defaults.Requests = filled(defaults.Limits, item.Default), filled(defaults.Requests, item.DefaultRequest)
			}
		}
	}
	for c := range p.Containers() {
		c.Resources.Requests = filled(filled(c.Resources.Requests, c.Resources.Limits), defaults.Requests)
		c.Resources.Limits = filled(c.Resources.Limits, defaults.Limits)
	}
	if class, _ := state.RuntimeClasses.Get(cluster, "", ptr.Deref(p.Spec.RuntimeClassName, "")); class != nil {
		p.Spec.Overhead = class.Overhead.PodFixed
		p.Spec.NodeSelector = labels.Merge(class.Scheduling.NodeSelector, p.Spec.NodeSelector)
		p.Spec.Tolerations = slices.Concat(p.Spec.Tolerations, class.Scheduling.Tolerations)
	}
	for name, class := range state.PriorityClasses.List(cluster, "") {
		if class.GlobalDefault && p.Spec.PriorityClassName == "" {
			p.Spec.PriorityClassName = name
		}
	}
	p.Requests = podresource.PodRequests(&p.Pod, podresource.PodResourcesOptions{})
}

// filled returns a list with the defaults that it lacks. It is a new one if it lacks any.
func filled(list, defaults corev1.ResourceList) corev1.ResourceList {
	for name := range defaults {
		if _, ok := list[name]; !ok {
			return workload.Overlay(defaults, list)
		}
	}
	return list
}

func disagree(a, b corev1.ResourceList) bool {
	for name, amount := range a {
		if other, ok := b[name]; ok && quantity.Compare(amount, other) != 0 {
			return true
		}
	}
	return false
}

// Limits returns the sum of the pod's limits.
func (p *Pod) Limits() corev1.ResourceList {
	return podresource.PodLimits(&p.Pod, podresource.PodResourcesOptions{})
}
