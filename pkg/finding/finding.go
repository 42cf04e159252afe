// Package finding holds what a rule reports: where, what and how to fix it.
package finding

import (
	"fmt"
	"strconv"
	"unicode/utf8"
)

// Severity says what a finding does to its object.
type Severity string

// An Error denies the object and a Warning admits it. Ignore turns a rule off.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Ignore  Severity = "ignore"
)

// Finding is one fault in one object.
type Finding struct {
	Rule     string
	Severity Severity
	Field    Path
	// Message is one line: the value and its consequence.
	Message string
	Fix     string

	// Line and Column, counted from 1, place the fault inside the YAML that Field holds as a string.
	// They are 0 for ordinary fields.
	Line, Column int

	// Edit is set where the fault has one safe repair.
	Edit *Edit

	// Identity, when set, stands in for Message in deciding whether an update brings a new finding.
	// Rules set it when their message holds figures that a harmless update changes.
	Identity string
	// Amount is how much of a limited thing is used. Raising it makes a finding new again.
	Amount float64
}

// EditKind says what an Edit does with its Value.
type EditKind int

// The kinds of Edit.
const (
	// SetString writes the value as a string.
	SetString EditKind = iota
	// SetLiteral writes the value, which is a JSON number or boolean, without quotes.
	SetLiteral
	// RenameKey makes the value the field's key.
	RenameKey
)

// Edit is a repair of one scalar, or of one key.
type Edit struct {
	// Field is the scalar to write. A missing last key is added to its parent.
	Field Path
	// Inner, when set, is the scalar's path inside the YAML that Field holds as a string.
	Inner Path
	// Value is the new string. Empty means: quote the text as it is written.
	Value string
	Kind  EditKind
}

// Where names the field, and the line inside it for embedded YAML. It serves outputs that have no file.
func (f Finding) Where() string {
	if f.Line > 0 {
		return fmt.Sprintf("%s line %d", f.Field, f.Line)
	}
	return string(f.Field)
}

// maxQuoted keeps a message within an admission warning's 256 characters.
const maxQuoted = 80

// Quote renders a user's value for a message: quoted, on one line, and cut if it is long.
func Quote(value string) string {
	if len(value) <= maxQuoted {
		return strconv.Quote(value)
	}
	end := maxQuoted
	for end > 0 && !utf8.RuneStart(value[end]) {
		end--
	}
	return strconv.Quote(value[:end] + "…")
}
