package yamldoc

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Error is a fault in YAML text. Line and Column count from 1, and are 0 where they are not known.
type Error struct {
	Line, Column int
	Message      string
	// Limit marks text that may be well-formed but is past one of raygate's limits.
	Limit bool
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

func errorAt(node *yaml.Node, format string, args ...any) *Error {
	return &Error{Line: node.Line, Column: node.Column, Message: fmt.Sprintf(format, args...)}
}

func limitAt(node *yaml.Node, format string, args ...any) *Error {
	err := errorAt(node, format, args...)
	err.Limit = true
	return err
}

// AsError returns err as an *Error, taking the line out of the text of the YAML parser's errors.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	e := &Error{Message: strings.TrimPrefix(err.Error(), "yaml: ")}
	if rest, ok := strings.CutPrefix(e.Message, "line "); ok {
		number, message, _ := strings.Cut(rest, ": ")
		if line, err := strconv.Atoi(number); err == nil {
			e.Line, e.Message = line, message
		}
	}
	if strings.Contains(e.Message, "exceeded max depth") {
		e.Message, e.Limit = fmt.Sprintf("nesting is deeper than %d levels", MaxDepth), true
	}
	return e
}

// Document is one parsed YAML document.
type Document struct {
	Node       *yaml.Node
	Value      any
	Duplicates []Duplicate
}

// Parse reads the first document of a text, within the limits on embedded YAML. Errors are of type *Error.
func Parse(text string) (*Document, error) {
	if message := excess(text); message != "" {
		return nil, &Error{Message: message, Limit: true}
	}
	var node yaml.Node
	if err := yaml.Unmarshal([]byte(text), &node); err != nil {
		return nil, AsError(err)
	}
	value, duplicates, err := convert(&node, embeddedBudget)
	if err != nil {
		return nil, err
	}
	return &Document{&node, value, duplicates}, nil
}
