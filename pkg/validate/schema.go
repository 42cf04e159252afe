package validate

// DuplicateField is the id of the finding for a key that a mapping has twice.
const DuplicateField = "schema-duplicate-field"

// schemaRules are checked by package internal/schema, offline only: in a cluster the API server does it.
var schemaRules = []Rule{}
