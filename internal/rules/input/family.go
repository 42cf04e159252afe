// Package input describes the findings that come from reading the input and from the CRD schema, and reports what is too large to check.
package input

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	inputSyntax,
	inputLimit,
	inputRepeatedKey,
	inputUnreadable,
	internalError,
	ignoreUnknownRule,
	unknownKind,
	unknownField,
	duplicateField,
	missingField,
	wrongType,
	invalidValue,
	duplicateItem,
	brokenCRDRule,
	invalidMetadata,
}}
