package schema

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/suggest"
	"raygate.io/raygate/pkg/finding"
)

const refused = ", so the API server refuses the object"

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return typeString
	case map[string]any:
		return typeObject
	case []any:
		return typeArray
	case int64:
		return typeInteger
	case float64:
		return typeNumber
	case bool:
		return typeBoolean
	}
	return "null"
}

// noun names a type in YAML's terms.
func noun(typ string) string {
	switch typ {
	case typeObject:
		return "a mapping"
	case typeArray:
		return "a list"
	case typeInteger:
		return "an integer"
	case typeIntOrString:
		return "an integer or a string"
	case typeString, typeNumber, typeBoolean:
		return "a " + typ
	}
	return "empty"
}

func (n *node) takes(value any) bool {
	switch typ := typeOf(value); n.Type {
	case typ, "":
		return true
	case typeIntOrString:
		return typ == typeInteger || typ == typeString
	case typeNumber:
		return typ == typeInteger
	}
	return false
}

// quantity relies on quantities being the only integers-or-strings that controller-gen gives a pattern.
func (n *node) quantity() bool { return n.Type == typeIntOrString && n.Pattern != "" }

// wanted describes a missing field's value, to follow its name.
func (n *node) wanted() string {
	switch {
	case n == nil || n.Type == "":
		return ""
	case len(n.Enum) > 0:
		return ": " + oneOf(n.choices())
	}
	return ", " + noun(n.Type)
}

// wrongType leaves the value out: it may be a secret, and the parser has changed it (2.10 is 2.1 by now).
func (w *walker) wrongType(value any, n *node) {
	typ := typeOf(value)
	f := w.report(check.WrongType, fmt.Sprintf("the value is %s where the CRD takes %s%s", noun(typ), noun(n.Type), refused), "write "+noun(n.Type))
	switch text, _ := value.(string); {
	case value == nil:
		f.Fix = "fill in the item or remove it"
	case n.Type == typeString && typ != typeObject && typ != typeArray, n.quantity() && typ == typeNumber:
		if len(n.Enum) > 0 {
			f.Fix = "use " + oneOf(n.choices())
		} else {
			f.Fix, f.Edit = "put the value in quotes", &finding.Edit{Field: f.Field}
		}
	case n.Type == typeString:
		f.Fix = "put the text in quotes, or start it with `|` as a block"
	case n.Type == typeArray && w.nodes[n.Element] != nil && w.nodes[n.Element].takes(value):
		f.Fix = "write a list, with `- ` before each item"
	case n.Type == typeObject && typ == typeArray:
		f.Fix = "write `key: value` lines, without `- `"
	case n.Type == typeBoolean:
		if f.Fix = "write true or false, without quotes"; strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
			f.Edit = &finding.Edit{Field: f.Field, Value: strings.ToLower(text), Kind: finding.SetLiteral}
		}
	case (n.Type == typeInteger || n.Type == typeNumber) && plainNumber(text, n.Type):
		f.Fix, f.Edit = "remove the quotes", &finding.Edit{Field: f.Field, Value: text, Kind: finding.SetLiteral}
	case n.Type == typeInteger && text != "" && strings.Trim(text, "-0123456789") == "":
		f.Fix = "remove the quotes; with a leading 0 the number is octal"
	}
}

// plainNumber reports whether a text is a number of the type that YAML and a reader take for the same: 010 is not.
func plainNumber(text, typ string) bool {
	if integer, err := strconv.ParseInt(text, 10, 64); err == nil || typ == typeInteger {
		return strconv.FormatInt(integer, 10) == text
	}
	return strings.Trim(text, "-.0123456789") == "" && jsontext.Value(text).IsValid()
}

// text checks a string, and reports whether KubeRay's types can hold it.
func (w *walker) text(text string, n *node) bool {
	if n.Min != nil || n.Max != nil {
		w.size(utf8.RuneCountInString(text), "characters", n)
	}
	if n.Format == "date-time" {
		if _, err := time.Parse(time.RFC3339, text); err != nil {
			w.report(check.InvalidValue, finding.Quote(text)+" is not a time"+refused, "write it as in 2006-01-02T15:04:05Z")
			return false
		}
	}
	switch {
	case n.pattern == nil || n.pattern().MatchString(text):
	case n.quantity():
		w.report(check.InvalidValue, finding.Quote(text)+" is not a quantity"+refused, "write a number with an optional suffix, such as 2, 500m, 512Mi or 4G")
		return false
	default:
		w.report(check.InvalidValue, finding.Quote(text)+" does not have the form that the CRD asks for"+refused, "make it match "+n.Pattern)
	}
	return true
}

// number checks a number, and reports whether KubeRay's types can hold it.
func (w *walker) number(number float64, n *node) bool {
	low, high := n.bounds()
	if n.Format == "int32" && (number < math.MinInt32 || number > math.MaxInt32) {
		// kube-apiserver 1.34 stores such a number, which is worse than refusing it.
		w.report(check.InvalidValue, decimal(number)+" does not fit in 32 bits, so KubeRay cannot read the object",
			"use a number from "+decimal(max(low, math.MinInt32))+" to "+decimal(min(high, math.MaxInt32)))
		return false
	}
	if number < low {
		w.report(check.InvalidValue, decimal(number)+" is too small"+refused, "use at least "+decimal(low))
	} else if number > high {
		w.report(check.InvalidValue, decimal(number)+" is too large"+refused, "use at most "+decimal(high))
	}
	return true
}

func (w *walker) size(size int, unit string, n *node) {
	if low, high := n.bounds(); float64(size) < low {
		w.report(check.InvalidValue, "the value has too few "+unit+refused, "give it at least "+decimal(low))
	} else if float64(size) > high {
		w.report(check.InvalidValue, "the value has too many "+unit+refused, "give it at most "+decimal(high))
	}
}

func (n *node) bounds() (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if n.Min != nil {
		low = *n.Min
	}
	if n.Max != nil {
		high = *n.Max
	}
	return low, high
}

func decimal(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

func (w *walker) enum(value any, n *node) {
	if len(n.Enum) == 0 || slices.ContainsFunc(n.Enum, func(l literal) bool { return reflect.DeepEqual(l.value, value) }) {
		return
	}
	text, choices := fmt.Sprint(value), n.choices()
	fix := "use " + oneOf(choices)
	if nearest := suggest.Nearest(text, slices.Values(choices)); nearest != "" {
		fix = fmt.Sprintf("did you mean %q?", nearest)
	}
	f := w.report(check.InvalidValue, finding.Quote(text)+" is not among the field's choices"+refused, fix)
	if i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) }); i >= 0 && n.Type == typeString {
		f.Edit = &finding.Edit{Field: f.Field, Value: choices[i]}
	}
}

func (n *node) choices() []string {
	choices := make([]string, len(n.Enum))
	for i, choice := range n.Enum {
		choices[i] = fmt.Sprint(choice.value)
	}
	return choices
}

func oneOf(choices []string) string {
	last := len(choices) - 1
	if last == 0 {
		return choices[0]
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}

// unique checks a set or, where it has keys, a list that the API server treats as a map.
func (w *walker) unique(list []any, n *node) {
	seen := make(map[string]bool, len(list))
	for i, item := range list {
		values := w.identity(item, n)
		if values == nil {
			continue
		}
		id := fmt.Sprintf("%#v", values)
		if seen[id] {
			w.reportAt(pathOf(w.trail).Index(i), check.DuplicateItem, "an earlier item also has "+describe(values, n.ListKeys)+refused, "remove or change one of the two")
		}
		seen[id] = true
	}
}

// identity returns the values of an item's keys, or the item itself in a set. It is nil for an item that has been
// reported for a missing or mistyped key.
func (w *walker) identity(item any, list *node) []any {
	element := w.nodes[list.Element]
	if item == nil || element != nil && !element.takes(item) {
		return nil
	}
	if len(list.ListKeys) == 0 || element == nil {
		return []any{item}
	}
	object, _ := item.(map[string]any)
	values := make([]any, len(list.ListKeys))
	for i, key := range list.ListKeys {
		values[i], _ = w.valueOf(object, element, key)
		if field := w.field(element, key); values[i] == nil || field == nil || !field.takes(values[i]) {
			return nil
		}
	}
	return values
}

func describe(values []any, keys []string) string {
	if len(keys) != len(values) {
		return "the value " + finding.Quote(fmt.Sprint(values[0]))
	}
	parts := make([]string, len(keys))
	for i, key := range keys {
		parts[i] = key + " " + finding.Quote(fmt.Sprint(values[i]))
	}
	return strings.Join(parts, " and ")
}
