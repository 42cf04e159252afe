package input

import (
	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/pkg/finding"
)

// Package internal/schema makes these findings, offline only: in a cluster the API server does it.
var (
	unknownKind = check.Rule{
		ID:       check.UnknownKind,
		Severity: finding.Error,
		Summary:  "KubeRay's CRDs serve no such kind, version or API group.",
	}
	unknownField = check.Rule{
		ID:       check.UnknownField,
		Severity: finding.Error,
		Summary:  "The CRD has no such field, so the API server refuses the object or drops the field.",
	}
	duplicateField = check.Rule{
		ID:       check.DuplicateField,
		Severity: finding.Error,
		Summary:  "A mapping has the same key twice, so one of the values is lost.",
	}
	missingField = check.Rule{
		ID:       check.MissingField,
		Severity: finding.Error,
		Summary:  "A field that the CRD requires is missing.",
	}
	wrongType = check.Rule{
		ID:       check.WrongType,
		Severity: finding.Error,
		Summary:  "A value has the wrong type, such as a number where the CRD takes a string.",
	}
	invalidValue = check.Rule{
		ID:       check.InvalidValue,
		Severity: finding.Error,
		Summary:  "A value is outside the CRD's choices, bounds, pattern or format.",
	}
	duplicateItem = check.Rule{
		ID:       check.DuplicateItem,
		Severity: finding.Error,
		Summary:  "A list has two items with the same key, where the CRD wants each once.",
	}
	brokenCRDRule = check.Rule{
		ID:       check.BrokenCRDRule,
		Severity: finding.Error,
		Summary:  "The object breaks one of the CEL rules in the CRD.",
	}
	invalidMetadata = check.Rule{
		ID:       check.InvalidMetadata,
		Severity: finding.Error,
		Summary:  "The object's name, namespace, labels, annotations, finalizers or owners are not valid in Kubernetes.",
	}
)
