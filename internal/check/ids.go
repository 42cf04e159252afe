package check

// The ids of the findings that come from reading the input, and from raygate's own failures.
const (
	InputSyntax   = "input-syntax"
	InputLimit    = "input-limit"
	RepeatedKey   = "input-repeated-key"
	Unreadable    = "input-unreadable"
	InternalError = "internal-error"
)

// The ids of the findings that the API server's own checks give.
const (
	UnknownKind     = "schema-unknown-kind"
	UnknownField    = "schema-unknown-field"
	DuplicateField  = "schema-duplicate-field"
	MissingField    = "schema-missing-field"
	WrongType       = "schema-wrong-type"
	InvalidValue    = "schema-invalid-value"
	DuplicateItem   = "schema-duplicate-item"
	BrokenCRDRule   = "schema-crd-rule"
	InvalidMetadata = "schema-metadata"
)

// PolicyUndecided is the id of the warning that a part of the policy depends on what is not known offline.
const PolicyUndecided = "policy-undecided"
