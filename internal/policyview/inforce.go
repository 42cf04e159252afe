// Package policyview writes out the policy that is in force in one namespace.
package policyview

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	json "github.com/go-json-experiment/json"
	"sigs.k8s.io/yaml"

	"raygate.io/raygate/pkg/policy"
)

// InForce returns a policy file without overrides that judges objects in the namespace as p does at this time.
// Nil labels are not known. Comments name the overrides that were applied, and those that were left open.
func InForce(p *policy.Policy, namespace string, labels map[string]string, now time.Time) (string, error) {
	scoped, settings := p.In(namespace, labels, now), map[string]any{}
	var custom []any
	for _, layer := range scoped.Layers() {
		var values map[string]any
		if err := json.Unmarshal(layer, &values); err != nil {
			return "", err
		}
		rules, _ := values["custom"].([]any)
		custom = withRules(custom, rules)
		merge(settings, values)
	}
	exceptions, _ := settings["exceptions"].([]any)
	var holding []any
	for i, e := range p.Exceptions {
		if !e.Expired(now) && slices.ContainsFunc(e.Objects, func(o policy.Object) bool {
			matches, _ := path.Match(o.Namespace, namespace)
			return matches || o.Namespace == ""
		}) {
			holding = append(holding, exceptions[i])
		}
	}
	for _, key := range []string{"overrides", "namespaces", "namespaceSelector", "expires", "custom", "exceptions"} {
		delete(settings, key)
	}
	// A custom rule of another namespace does not exist in this file, so nothing may name it.
	foreign := foreignRules(p, scoped)
	holding = withoutRules(settings, holding, foreign)
	for key, list := range map[string][]any{"custom": custom, "exceptions": holding} {
		if len(list) > 0 {
			settings[key] = list
		}
	}
	settings["apiVersion"], settings["kind"], settings["mode"] = "raygate.io/v1", "Policy", scoped.Mode

	var text strings.Builder
	fmt.Fprintf(&text, "# The policy in force in namespace %s. What it leaves out has its default.\n", namespace)
	for _, o := range scoped.Applied() {
		if fmt.Fprintf(&text, "# %s applies", o); o.Expires != "" {
			text.WriteString(" until " + o.Expires)
		}
		text.WriteString(".\n")
	}
	if labels == nil {
		for _, o := range p.ByLabels(namespace, now) {
			fmt.Fprintf(&text, "# %s is left out, since it depends on the namespace's labels; use --cluster or --namespace-labels.\n", o)
		}
	}
	body, err := yaml.Marshal(settings)
	return text.String() + string(body), err
}

// merge does as overrides do: mappings are merged key by key, and all else is replaced.
func merge(into, from map[string]any) {
	for key, value := range from {
		old, wasMap := into[key].(map[string]any)
		if more, isMap := value.(map[string]any); wasMap && isMap {
			merge(old, more)
		} else {
			into[key] = value
		}
	}
}

func withRules(rules, more []any) []any {
	id := func(rule any) any { return rule.(map[string]any)["id"] }
	for _, rule := range more {
		if i := slices.IndexFunc(rules, func(r any) bool { return id(r) == id(rule) }); i >= 0 {
			rules[i] = rule
		} else {
			rules = append(rules, rule)
		}
	}
	return rules
}

func foreignRules(p, scoped *policy.Policy) map[any]bool {
	foreign := map[any]bool{}
	for _, rule := range p.AllCustom() {
		foreign[rule.ID] = true
	}
	for _, rule := range scoped.Custom {
		delete(foreign, rule.ID)
	}
	return foreign
}

// withoutRules takes ids out of the settings and the exceptions, and returns the exceptions that still do something.
func withoutRules(settings map[string]any, exceptions []any, ids map[any]bool) []any {
	severities, _ := settings["rules"].(map[string]any)
	maps.DeleteFunc(severities, func(id string, _ any) bool { return ids[id] })
	prune := func(holder map[string]any, key string) (left int) {
		list, _ := holder[key].([]any)
		if list = slices.DeleteFunc(list, func(id any) bool { return ids[id] }); len(list) == 0 {
			delete(holder, key)
		} else {
			holder[key] = list
		}
		return len(list)
	}
	prune(settings, "allowIgnore")
	return slices.DeleteFunc(exceptions, func(e any) bool {
		exception := e.(map[string]any)
		return prune(exception, "rules") == 0 && exception["limits"] == nil
	})
}
