package scheduling

import (
	"fmt"
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// Lack is what keeps a pod from a node, or from a flavor.
type Lack struct {
	Field     finding.Path
	Text, Fix string
}

func taintLack(pod *podspec.Pod, what string, taint corev1.Taint) *Lack {
	return &Lack{
		pod.Path.Child("spec.tolerations"), fmt.Sprintf("%s has the taint %s", what, finding.Quote(taint.ToString())),
		fmt.Sprintf("if the pods belong there, tolerate %s", finding.Quote(taint.Key)),
	}
}

func affinityLack(pod *podspec.Pod, what string) *Lack {
	return &Lack{pod.Path.Child("spec.affinity.nodeAffinity"), what + " does not match the required affinity", "correct the affinity"}
}

// Nearest says what the node that comes closest to a pod's needs lacks.
func (p *Placement) Nearest(c *Candidates) *Lack {
	var nearest *Lack
	least := math.Inf(1)
	for i := range p.pools {
		for _, d := range c.demands {
			if distance, describe := lacks(c, d, &p.pools[i]); distance < least {
				least, nearest = distance, describe()
			}
		}
	}
	return nearest
}

// lacks weighs all that a pool lacks, and describes one thing. A missing toleration is the likeliest slip, and the
// wrong pool the least likely.
func lacks(c *Candidates, d demand, pool *Pool) (distance float64, describe func() *Lack) {
	const taintWeight, resourceWeight, labelWeight, controlPlaneWeight = 2, 3, 4.5, 20
	pod := c.Pod
	if taint, found := d.untolerated(pool.node.Spec.Taints); found {
		distance, describe = taintWeight, func() *Lack { return taintLack(pod, pool.Name(), taint) }
		if strings.HasPrefix(taint.Key, "node-role.kubernetes.io/") || taint.Key == "CriticalAddonsOnly" {
			distance = controlPlaneWeight
		}
	}
	var short []corev1.ResourceName
	for name, amount := range ordered.Entries(c.requests) {
		if has, needs := pool.perNode(name), amount.AsApproximateFloat64(); has*slack < needs {
			distance, short = distance+resourceWeight+1-has/needs, append(short, name)
		}
	}
	if short != nil {
		describe = func() *Lack {
			var parts []string
			for _, name := range short[:min(len(short), 3)] {
				has := workload.Overlay(pool.limits, pool.node.Status.Allocatable)[name]
				parts = append(parts, fmt.Sprintf("%s of the %s %s", quantity.Text(has), quantity.Text(c.requests[name]), finding.Quote(string(name))))
			}
			return &Lack{pod.ResourcesField(), fmt.Sprintf("%s has %s that one pod needs", pool.Name(), strings.Join(parts, " and ")), "ask for less, in more pods if need be"}
		}
	}
	if !d.selects(pool) {
		distance, describe = distance+labelWeight, func() *Lack {
			key := d.missingLabel(pool)
			if key == "" {
				return affinityLack(pod, pool.Name())
			}
			text := fmt.Sprintf("%s lacks the label %s", pool.Name(), finding.Quote(key+"="+d.selector[key]))
			if _, own := pod.Template.NodeSelector[key]; !own {
				return &Lack{pod.Path.Child("spec"), text + ", which the queue's flavor or the RuntimeClass asks for", "use another queue or RuntimeClass, or have it corrected"}
			}
			return &Lack{pod.Path.Child("spec.nodeSelector").Key(key), text, "correct the selector"}
		}
	}
	if describe == nil {
		return controlPlaneWeight, func() *Lack { return &Lack{pod.Path.Child("spec"), pool.Name() + " takes no pods", "have nodes added"} }
	}
	return distance, describe
}
