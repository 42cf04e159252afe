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
	if key := w.onlyMeaning(trail); key != "" && !has(object, key) {
		f.Fix, f.Edit = fmt.Sprintf("%s %q?", didYouMean, key), &finding.Edit{Field: f.Field, Value: key, Kind: finding.RenameKey}
		return
	}
	f.hint = func(f *finding.Finding) { w.set.explainField(f, w.apiVersion, w.kind, trail, w.meant(trail, object)) }
}

const didYouMean = "did you mean"

func has(object map[string]any, key string) bool {
	_, ok := object[key]
	return ok
}

// onlyMeaning returns the field of which the trail's last key is a misspelling, if nothing else could be meant: no
// other field there, no field of that name nearby, and none in another release.
func (w *walker) onlyMeaning(trail []place) string {
	var id strings.Builder
	for _, step := range trail {
		id.WriteString(step.Key + "\x00")
	}
	key, known := w.misspelt[id.String()]
	if known || len(w.misspelt) >= maxHints {
		return key
	}
	name, parent := trail[len(trail)-1].Key, trail[len(trail)-1].parent
	if key = suggest.Only(name, maps.Keys(parent.Fields)); key != "" {
		_, _, released := w.set.otherRelease(w.apiVersion, w.kind, trail)
		if released || outward(trail, name, 1) != "" || outward(trail, name, 2) != "" || len(w.homes(name, parent, 1)) > 0 {
			key = ""
		}
	}
	if w.misspelt == nil {
		w.misspelt = map[string]string{}
	}
	w.misspelt[id.String()] = key
	return key
}

// meant guesses at the slip, from the likeliest kind to the least: letter case, one level of indentation, another
// name for the same, spelling, two levels, another name at another level, and a field of another kind.
func (w *walker) meant(trail []place, object map[string]any) string {
	name, parent := trail[len(trail)-1].Key, trail[len(trail)-1].parent
	var spelling string
	if nearest := suggest.Nearest(name, maps.Keys(parent.Fields)); nearest != "" {
		spelling = w.instead(nearest, parent, object[name])
		// A wrong case or plural is likelier than a field of that name elsewhere.
		if strings.EqualFold(name, nearest) || name+"s" == nearest || name == nearest+"s" {
			return spelling
		}
	}
	fitting, unwrap := w.byContent(name, parent, object)
	content := w.instead(fitting, parent, object[name])
	if unwrap {
		content = "remove this key, and move its fields one level up"
	} else if suggest.Reworded(name, slices.Values([]string{fitting})) != "" {
		return content
	}
	return cmp.Or(w.below(name, parent, object, 1), outward(trail, name, 1), content,
		w.instead(suggest.Reworded(name, maps.Keys(parent.Fields)), parent, object[name]), spelling,
		w.below(name, parent, object, 2), outward(trail, name, 2), w.rewordedNearby(trail, object), w.ofOtherKind(trail))
}

// outward looks for a field in the mapping that is so many levels further out.
func outward(trail []place, name string, levels int) string {
	if outer := outerPlace(trail, levels); outer != nil && outer.parent.Fields[name] != 0 {
		return fmt.Sprintf("it belongs %s up, beside %s", distance(levels), finding.Quote(outer.Key))
	}
	return ""
}

// outerPlace returns the step out of the mapping that is so many levels further out, or nil.
func outerPlace(trail []place, levels int) *place {
	for i := len(trail) - 2; i >= 0; i-- {
		if trail[i].Index < 0 {
			if levels--; levels == 0 {
				return &trail[i]
			}
		}
	}
	return nil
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
