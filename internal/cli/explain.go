package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/internal/suggest"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/validate"
)

func newExplainCommand() *cobra.Command {
	var manifest, policyFile string
	cmd := &cobra.Command{
		Use:   "explain RULE",
		Short: "Show a rule with a bad and a good example",
		Args:  cobra.ExactArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return slices.Sorted(maps.Keys(rulesByID())), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			// A broken policy that was only found must not keep anyone from reading about a built-in rule.
			p, err := loadPolicy(policyFile)
			if _, builtIn := rulesByID()[args[0]]; err != nil && builtIn && policyFile == "" {
				p = policy.Default()
			} else if err != nil {
				return err
			}
			if custom := explainCustom(p, args[0]); custom != "" && manifest != "none" {
				return fmt.Errorf("%s is a custom rule, and has no examples", args[0])
			} else if custom != "" {
				return writeLines(cmd.OutOrStdout(), custom+severitiesIn(p, args[0]))
			}
			text, err := explain(args[0], manifest, p)
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), text)
			}
			return err
		},
	}
	addPolicyFlag(cmd, &policyFile)
	addChoice(cmd, &manifest, "manifest", "print only this example, as a whole manifest", "none", "bad", "good")
	return cmd
}

func explain(id, manifest string, p *policy.Policy) (string, error) {
	rules := rulesByID()
	rule, ok := rules[id]
	if !ok {
		for _, custom := range p.AllCustom() {
			rules[custom.ID] = validate.Rule{}
		}
		if nearest := suggest.Nearest(id, maps.Keys(rules)); nearest != "" {
			return "", fmt.Errorf("there is no rule %q; did you mean %q?", id, nearest)
		}
		return "", fmt.Errorf("there is no rule %q; `raygate rules` lists them, and --policy adds custom ones", id)
	}
	if example, _ := catalog.First(id); manifest != "none" {
		return example.Input(manifest == "bad"), nil
	}
	text, err := catalog.Explain(rule)
	return text + severitiesIn(p, id), err
}

// explainCustom describes each of a policy's custom rules with this id, and is empty if there is none.
func explainCustom(p *policy.Policy, id string) string {
	var parts []string
	describe := func(rules []policy.Custom, where string) {
		for _, c := range rules {
			if c.ID != id {
				continue
			}
			text := fmt.Sprintf("%s (%s, a custom rule of %s)\n\n%s\n", c.ID, c.Severity, where, strings.TrimSpace(c.Message))
			if c.Fix != "" {
				text += "fix: " + strings.TrimSpace(c.Fix) + "\n"
			}
			text += "\nAn object passes if this is true:\n\n    " + strings.ReplaceAll(strings.TrimSpace(c.Expression), "\n", "\n    ") + "\n"
			if c.OnError == policy.ActionDeny {
				text += "\nAn object on which it cannot be evaluated does not pass.\n"
			}
			parts = append(parts, text)
		}
	}
	describe(p.Custom, "the policy")
	for i := range p.Overrides {
		describe(p.Overrides[i].Custom, p.Overrides[i].String())
	}
	return strings.Join(parts, "\n")
}

// severitiesIn says where a policy gives a rule another severity.
func severitiesIn(p *policy.Policy, id string) (text string) {
	if severity, set := p.Rules[id]; set {
		text = fmt.Sprintf("The policy sets this rule to %s.\n", severity)
	}
	for i := range p.Overrides {
		if severity, set := p.Overrides[i].Rules[id]; set {
			text += fmt.Sprintf("%s sets this rule to %s.\n", &p.Overrides[i], severity)
		}
	}
	if text != "" {
		return "\n" + text
	}
	return ""
}

func rulesByID() map[string]validate.Rule {
	rules := map[string]validate.Rule{}
	for _, rule := range validate.Rules() {
		rules[rule.ID] = rule
	}
	return rules
}
