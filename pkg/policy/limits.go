package policy

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/finding"
)

// Limits bounds one object. A nil limit is not set.
type Limits struct {
	MaxWorkers                 *int64              `json:"maxWorkers"`
	MaxWorkerGroups            *int64              `json:"maxWorkerGroups"`
	MaxResources               corev1.ResourceList `json:"maxResources"`
	MaxActiveDeadlineSeconds   *int64              `json:"maxActiveDeadlineSeconds"`
	MaxTTLSecondsAfterFinished *int64              `json:"maxTTLSecondsAfterFinished"`
	RequiredLabels             []string            `json:"requiredLabels"`
}

// LimitKey names one limit by its key, such as "maxWorkers" or "maxResources.nvidia.com/gpu".
type LimitKey string

// The keys of the limits that are counts.
const (
	MaxWorkers                 LimitKey = "maxWorkers"
	MaxWorkerGroups            LimitKey = "maxWorkerGroups"
	MaxActiveDeadlineSeconds   LimitKey = "maxActiveDeadlineSeconds"
	MaxTTLSecondsAfterFinished LimitKey = "maxTTLSecondsAfterFinished"
)

const resourcePrefix = "maxResources."

// MaxResource returns the key of the limit on a resource or a pattern.
func MaxResource(name corev1.ResourceName) LimitKey { return LimitKey(resourcePrefix + name) }

// Amount returns a limit, or nil if it is not set.
func (l Limits) Amount(key LimitKey) *resource.Quantity {
	if name, isResource := strings.CutPrefix(string(key), resourcePrefix); isResource {
		if amount, set := l.MaxResources[corev1.ResourceName(name)]; set {
			return new(amount.DeepCopy())
		}
	} else if count := l.counts()[key]; count != nil {
		return resource.NewQuantity(*count, resource.DecimalSI)
	}
	return nil
}

func (l Limits) counts() map[LimitKey]*int64 {
	return map[LimitKey]*int64{
		MaxWorkers: l.MaxWorkers, MaxWorkerGroups: l.MaxWorkerGroups,
		MaxActiveDeadlineSeconds: l.MaxActiveDeadlineSeconds, MaxTTLSecondsAfterFinished: l.MaxTTLSecondsAfterFinished,
	}
}

// keys returns those of the limits that are set.
func (l Limits) keys() (keys []LimitKey) {
	for key, count := range l.counts() {
		if count != nil {
			keys = append(keys, key)
		}
	}
	for name := range l.MaxResources {
		keys = append(keys, MaxResource(name))
	}
	slices.Sort(keys)
	return keys
}

func (r *reader) checkLimits(at finding.Path, l Limits) {
	for key, limit := range l.counts() {
		if limit != nil && *limit < 0 {
			r.fail(at.Child(string(key)), "must not be negative")
		}
	}
	for name, amount := range l.MaxResources {
		if amount.Sign() < 0 {
			r.fail(at.Child("maxResources").Key(string(name)), "must not be negative")
		}
		if _, err := path.Match(string(name), ""); err != nil {
			r.fail(at.Child("maxResources").Key(string(name)), "is not a resource name or a pattern")
		}
	}
	for i, label := range l.RequiredLabels {
		if !kubename.Qualified(label) {
			r.fail(at.Child("requiredLabels").Index(i), "%s is not a label key", finding.Quote(label))
		}
	}
}
