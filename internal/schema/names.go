package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"raygate.io/raygate/internal/suggest"
)

// These guesses are for a field that is not misspelt, but has a name from elsewhere: from Ray, from KubeRay's Helm chart,
// or from another kind.

// instead suggests a field of the same mapping, if key is one.
func (w *walker) instead(key string, parent *node, value any) string {
	if key == "" {
		return ""
	}
	if field := w.field(parent, key); field != nil && field.Type == typeString && typeOf(value) == typeObject {
		return fmt.Sprintf("%s %q? It takes YAML as text, under `|`", didYouMean, key)
	}
	return fmt.Sprintf("%s %q?", didYouMean, key)
}

// byContent tells a mapping, or a list of them, by its keys. It returns the one field that has such keys, or
// unwrap if they are the parent's own.
func (w *walker) byContent(name string, parent *node, object map[string]any) (field string, unwrap bool) {
	value := object[name]
	list, isList := value.([]any)
	if len(list) > 0 {
		value = list[0]
	}
	content, _ := value.(map[string]any)
	fit := func(n *node) int {
		count := 0
		for key := range n.Fields {
			if has(content, key) {
				count++
			}
		}
		// One key, or a few of many, may fit by chance.
		if count < 2 && len(n.Required) == 0 || count*3 < len(content)*2 || slices.ContainsFunc(n.Required, func(key string) bool {
			return !has(content, key) && w.field(n, key).Default == nil
		}) {
			return 0
		}
		return count
	}
	var best []string
	most := 0
	if !isList {
		most = fit(parent)
	}
	for key := range parent.Fields {
		n := w.field(parent, key)
		if isList && n.Type == typeArray && n.Element != 0 {
			n = w.nodes[n.Element]
		} else if isList {
			continue
		}
		if count := fit(n); count > most {
			best, most = []string{key}, count
		} else if count == most && best != nil {
			best = append(best, key)
		}
	}
	if len(best) == 1 && !has(object, best[0]) {
		return best[0], false
	}
	return "", most > 0 && best == nil
}

// rewordedNearby looks for another wording of the name one level further in or out.
func (w *walker) rewordedNearby(trail []place, object map[string]any) string {
	name, parent := trail[len(trail)-1].Key, trail[len(trail)-1].parent
	places := map[string]string{}
	if outer := outerPlace(trail, 1); outer != nil {
		for key := range outer.parent.Fields {
			places[key] = outward(trail, key, 1)
		}
	}
	for _, child := range slices.Sorted(maps.Keys(parent.Fields)) {
		for key := range w.field(parent, child).Fields {
			if places[key] == "" && has(object, child) && child != "status" {
				places[key] = "it belongs one level down, under " + child
			}
		}
	}
	if key := suggest.Reworded(name, maps.Keys(places)); key != "" {
		return fmt.Sprintf("%s %q? I%s", didYouMean, key, places[key][1:])
	}
	return ""
}

// ofOtherKind names the kinds that have the field at this place.
func (w *walker) ofOtherKind(trail []place) string {
	var kinds []string
	for _, r := range w.set.table.Resources {
		if r.APIVersion == w.apiVersion && w.set.table.has(r.APIVersion, r.Kind, trail) {
			kinds = append(kinds, r.Kind)
		}
	}
	if len(kinds) == 0 {
		return ""
	}
	return fmt.Sprintf("it is a field of %s, not of %s; remove it, or change the kind", strings.Join(kinds, " and "), w.kind)
}
