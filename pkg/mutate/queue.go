package mutate

import (
	"raygate.io/raygate/internal/scheduler"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/policy"
)

// QueueSource says where an injected queue label comes from, in words for a message.
type QueueSource string

// The sources of a queue label, in the order in which they are tried.
const (
	FromPolicy    QueueSource = "the policy's kueue.queues"
	FromNamespace QueueSource = "the namespace's default LocalQueue"
	FromFallback  QueueSource = "the policy's kueue.fallbackQueue"
)

// DefaultQueue returns the queue that an object without a label gets in a namespace, or "".
func DefaultQueue(namespace string, p *policy.Policy, store *inventory.Store) (string, QueueSource) {
	if !p.Defaults.Queue {
		return "", ""
	}
	if queue := p.Kueue.Queues[namespace]; queue != "" {
		return queue, FromPolicy
	}
	if queue := store.DefaultQueue(namespace); queue != "" {
		return queue, FromNamespace
	}
	if p.Kueue.WhenNoQueue == policy.Fallback {
		return p.Kueue.FallbackQueue, FromFallback
	}
	return "", ""
}

func (m *mutator) queue() {
	// Kueue itself takes an empty label for none.
	if m.Passed.Labels[kueue.QueueLabel] != "" || scheduler.Other(m.Workload) {
		return
	}
	queue, source := DefaultQueue(m.Meta.Namespace, m.policy, m.store)
	if queue == "" {
		return
	}
	field, value := m.LabelPath(kueue.QueueLabel), any(queue)
	if len(m.Passed.Labels) == 0 {
		field, value = "metadata.labels", map[string]string{kueue.QueueLabel: queue}
		m.Passed.Labels = map[string]string{}
	}
	if !m.HasMetadata {
		field, value = "metadata", map[string]any{"labels": value}
	}
	m.Passed.Labels[kueue.QueueLabel] = queue
	m.set(Queue, field, value, "set the label %s to %s, from %s", kueue.QueueLabel, finding.Quote(queue), source)
}
