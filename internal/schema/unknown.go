package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/suggest"
	"raygate.io/raygate/pkg/finding"
)

// unknownField reports the key at the end of the trail, which is in object.
func (w *walker) unknownField(object map[string]any) {
	trail := slices.Clone(w.trail)
	name := trail[len(trail)-1].Key
	f := w.report(check.UnknownField,
		fmt.Sprintf("unknown field %s: the API server refuses the object or, without strict validation, drops the field", finding.Quote(name)),
		"remove it; if your KubeRay has it, pass its CRDs with --crds")
	f.hint = func(f *finding.Finding) { w.set.explainField(f, w.apiVersion, w.kind, trail, w.meant(trail, object)) }
}

// meant guesses at the slip, from the likeliest kind to the least: letter case, one level of indentation,
// spelling, two levels.
func (w *walker) meant(trail []place, object map[string]any) string {
	name, parent := trail[len(trail)-1].Key, trail[len(trail)-1].parent
	var spelling string
	if nearest := suggest.Nearest(name, maps.Keys(parent.Fields)); nearest != "" {
		spelling = fmt.Sprintf("did you mean %q?", nearest)
		// A wrong case or plural is likelier than a field of that name elsewhere.
		if strings.EqualFold(name, nearest) || name+"s" == nearest || name == nearest+"s" {
			return spelling
		}
	}
	return cmp.Or(w.below(name, parent, object, 1), above(trail, 1), spelling, w.below(name, parent, object, 2), above(trail, 2))
}

// above looks for the field in the mapping that is so many levels further out.
func above(trail []place, levels int) string {
	name := trail[len(trail)-1].Key
	for i, level := len(trail)-2, 0; i >= 0 && level < levels; i-- {
		if trail[i].Index >= 0 {
			continue
		}
		if level++; level == levels && trail[i].parent.Fields[name] != 0 {
			return fmt.Sprintf("it belongs %s up, beside %s", distance(levels), finding.Quote(trail[i].Key))
		}
	}
	return ""
}

// below looks for the field so many levels further in. It names a place only if the object has that place
// already, or there is no other.
func (w *walker) below(name string, n *node, object map[string]any, levels int) string {
	homes := w.homes(name, n, levels)
	written := slices.DeleteFunc(slices.Clone(homes), func(home []string) bool { return object[home[0]] == nil })
	if len(written) == 0 && len(homes) == 1 {
		written = homes
	}
	if len(written) == 0 {
		return ""
	}
	return fmt.Sprintf("it belongs %s down, under %s", distance(levels), strings.Join(written[0], "."))
}

// homes returns, in order, the ways down from n to a mapping that has the field.
func (w *walker) homes(name string, n *node, levels int) [][]string {
	if n.Type == typeArray && n.Element != 0 {
		n = w.nodes[n.Element]
	}
	if levels == 0 && n.Fields[name] != 0 {
		return [][]string{nil}
	}
	var homes [][]string
	for key, field := range n.Fields {
		if levels > 0 && key != "status" {
			for _, rest := range w.homes(name, w.nodes[field], levels-1) {
				homes = append(homes, append([]string{key}, rest...))
			}
		}
	}
	slices.SortFunc(homes, slices.Compare)
	return homes
}

func distance(levels int) string {
	if levels == 1 {
		return "one level"
	}
	return "two levels"
}
