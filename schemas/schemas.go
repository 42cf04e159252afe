// Package schemas holds the JSON Schemas that raygate publishes.
package schemas

import _ "embed" // for the schema

// Policy is the policy file's JSON Schema.
//
//go:embed policy.schema.json
var Policy []byte
