package validate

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

// schemaRules are checked by package internal/schema, offline only: in a cluster the API server does it.
var schemaRules = []Rule{
	{UnknownKind, deny, "KubeRay's CRDs serve no such kind or version.", nil, nil},
	{UnknownField, deny, "The CRD has no such field, so the API server refuses the object or drops the field.", nil, nil},
	{DuplicateField, deny, "A mapping has the same key twice, so one of the values is lost.", nil, nil},
	{MissingField, deny, "A field that the CRD requires is missing.", nil, nil},
	{WrongType, deny, "A value has the wrong type, such as a number where the CRD takes a string.", nil, nil},
	{InvalidValue, deny, "A value is outside the CRD's choices, bounds, pattern or format.", nil, nil},
	{DuplicateItem, deny, "A list has two items with the same key, where the CRD wants each once.", nil, nil},
	{BrokenCRDRule, deny, "The object breaks one of the CEL rules in the CRD.", nil, nil},
	{InvalidMetadata, deny, "The object's name, namespace, labels, annotations, finalizers or owners are not valid in Kubernetes.", nil, nil},
}
