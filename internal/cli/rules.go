package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/validate"
)

func newRulesCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List the built-in rules",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			rules := validate.Rules()
			slices.SortFunc(rules, func(a, b validate.Rule) int { return strings.Compare(a.ID, b.ID) })
			if format == "json" {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(ruleList(rules))
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, rule := range rules {
				fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, catalog.SeverityName(rule), rule.Summary)
			}
			return table.Flush()
		},
	}
	addChoice(cmd, &format, "format", "the output format", "text", "json")
	return cmd
}

type listedRule struct {
	ID       string           `json:"id"`
	Severity finding.Severity `json:"severity"`
	Summary  string           `json:"summary"`
}

func ruleList(rules []validate.Rule) map[string][]listedRule {
	listed := make([]listedRule, len(rules))
	for i, rule := range rules {
		listed[i] = listedRule{rule.ID, rule.Severity, rule.Summary}
	}
	return map[string][]listedRule{"rules": listed}
}
