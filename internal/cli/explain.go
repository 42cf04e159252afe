package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/internal/suggest"
	"raygate.io/raygate/pkg/validate"
)

func newExplainCommand() *cobra.Command {
	var manifest string
	cmd := &cobra.Command{
		Use:   "explain RULE",
		Short: "Show a rule with a bad and a good example",
		Args:  cobra.ExactArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return slices.Sorted(maps.Keys(rulesByID())), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := explain(args[0], manifest)
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), text)
			}
			return err
		},
	}
	addChoice(cmd, &manifest, "manifest", "print only this example, as a whole manifest", "none", "bad", "good")
	return cmd
}

func explain(id, manifest string) (string, error) {
	rules := rulesByID()
	rule, ok := rules[id]
	if !ok {
		if nearest := suggest.Nearest(id, maps.Keys(rules)); nearest != "" {
			return "", fmt.Errorf("there is no rule %q; did you mean %q?", id, nearest)
		}
		return "", fmt.Errorf("there is no rule %q; `raygate rules` lists them", id)
	}
	if example, _ := catalog.First(id); manifest != "none" {
		return example.Input(manifest == "bad"), nil
	}
	return catalog.Explain(rule)
}

func rulesByID() map[string]validate.Rule {
	rules := map[string]validate.Rule{}
	for _, rule := range validate.Rules() {
		rules[rule.ID] = rule
	}
	return rules
}
