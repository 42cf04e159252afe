package catalog

//go:generate go run ./generate ../../docs/rules.md

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/internal/rules"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/validate"
)

// First returns the example that documents a rule.
func First(rule string) (Example, bool) {
	i := slices.IndexFunc(Examples(), func(e Example) bool { return e.Rule == rule })
	if i < 0 {
		return Example{}, false
	}
	return Examples()[i], true
}

// SeverityName is a rule's default severity as the reference shows it.
func SeverityName(rule validate.Rule) string {
	if rule.Severity == finding.Ignore {
		return "off"
	}
	return string(rule.Severity)
}

// part is a titled piece of a rule's entry.
type part struct{ title, language, text string }

// parts runs a rule's example, so that the entry shows what raygate really says.
func parts(rule validate.Rule) ([]part, error) {
	e, ok := First(rule.ID)
	if !ok {
		return nil, fmt.Errorf("rule %s has no example", rule.ID)
	}
	findings, err := e.Findings(true)
	i := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Rule == rule.ID })
	if err != nil || i < 0 {
		return nil, fmt.Errorf("the example of rule %s does not draw it: %w", rule.ID, err)
	}
	var all []part
	if !e.Policy.IsZero() {
		all = append(all, part{"With this policy", "yaml", render(expand(&e.Policy))})
	}
	if e.Lock != nil {
		all = append(all, part{"With this raygate.lock", "json", e.LockFile()})
	}
	if e.BadContext == nil && e.Context != nil {
		all = append(all, part{"With these objects", "yaml", strings.Join(e.StandIns(false), "---\n")})
	}
	bad := "Bad"
	if e.NoMutate {
		bad = "Bad, where raygate's mutations are off"
	}
	f := findings[i]
	said := strings.TrimPrefix(fmt.Sprintf("%s: %s\nfix: %s\n", f.Field, f.Message, f.Fix), ": ")
	return append(all, part{bad, "yaml", e.fragment(true)}, part{"raygate says", "text", said}, part{"Good", "yaml", e.fragment(false)}), nil
}

// fragment shows the fields that the example changes. Where the good object only undoes the bad one's changes,
// it shows the base's values for them.
func (e Example) fragment(bad bool) string {
	if !bad && e.Good.IsZero() {
		e.Good = e.undoing()
	}
	root := &yaml.Node{}
	set(root, finding.Path("kind").Steps(), &yaml.Node{Kind: yaml.ScalarNode, Value: e.Kind}, true)
	text := render(e.apply(root, bad, true))
	if bad && e.Append != "" {
		if !strings.Contains(text, "\nspec:") {
			text += "spec:\n"
		}
		text += e.Append
	}
	if e.BadContext != nil {
		text += "---\n" + strings.Join(e.StandIns(bad), "---\n")
	}
	return text
}

// releases says how a rule depends on the release, and is empty for one that holds on all.
func releases(rule validate.Rule) string {
	own := rules.All[slices.IndexFunc(rules.All, func(r check.Rule) bool { return r.ID == rule.ID })].With
	var text strings.Builder
	for _, c := range platform.Capabilities {
		if c == own {
			fmt.Fprintf(&text, "- The rule holds from %s %s on, where %s.\n", c.Product, c.Since(), c.Description)
		} else if slices.Contains(c.Rules, rule.ID) {
			fmt.Fprintf(&text, "- From %s %s on, %s.\n", c.Product, c.Since(), c.Description)
		}
	}
	if text.Len() == 0 {
		return ""
	}
	return "\nBy release:\n\n" + text.String()
}

// Explain returns a rule's entry for a terminal.
func Explain(rule validate.Rule) (string, error) {
	all, err := parts(rule)
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%s)\n\n%s\n", rule.ID, SeverityName(rule), rule.Summary)
	text.WriteString(releases(rule))
	for _, p := range all {
		fmt.Fprintf(&text, "\n%s:\n\n", p.title)
		for line := range strings.Lines(p.text) {
			text.WriteString("    " + line)
		}
	}
	fmt.Fprintf(&text, "\nThe examples show only the fields that matter. For a whole manifest: raygate explain %s --manifest bad\n", rule.ID)
	return text.String(), err
}

const referenceHead = `# Rules

<!-- Generated from the rules and their examples by "make generate". -->

An **error** denies the object. A **warning** admits it with a message. A rule that is **off** runs only when the
[policy](policy.md) gives it a severity. An error rule gives a warning where failure is not certain, such as for a Ray
release newer than 2.54, unless the policy sets its severity.

A rule holds on every [supported release](releases.md) of KubeRay and Kueue, unless its entry says otherwise.

The examples show only the fields that matter; ` + "`raygate explain RULE --manifest bad`" + ` prints a whole manifest.

| Rule | Default | Summary |
|---|---|---|
`

// Reference returns docs/rules.md.
func Reference() (string, error) {
	sorted := validate.Rules()
	slices.SortFunc(sorted, func(a, b validate.Rule) int { return strings.Compare(a.ID, b.ID) })
	var table, entries strings.Builder
	for _, rule := range sorted {
		all, err := parts(rule)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&table, "| [%s](#%[1]s) | %s | %s |\n", rule.ID, SeverityName(rule), rule.Summary)
		fmt.Fprintf(&entries, "\n## %s\n\n%s Default: %s.\n", rule.ID, rule.Summary, SeverityName(rule))
		entries.WriteString(releases(rule))
		for _, p := range all {
			fmt.Fprintf(&entries, "\n%s:\n```%s\n%s```\n", p.title, p.language, p.text)
		}
	}
	return referenceHead + table.String() + entries.String(), nil
}
