package report

import (
	"cmp"
	"fmt"
	"strings"

	"raygate.io/raygate/pkg/finding"
)

// maxTableBytes keeps two tables within the 1 MiB past which GitHub drops a step's whole summary.
const maxTableBytes = 480 << 10

// StepSummary returns the report as Markdown for a job's page on GitHub, which shows only ten annotations of a kind.
func (r *Report) StepSummary() string {
	var page strings.Builder
	fmt.Fprintf(&page, "### raygate\n\n%s\n\n", markdown(r.Summary()))
	if judged := strings.TrimSpace(r.JudgedFor()); judged != "" {
		fmt.Fprintf(&page, "%s\n\n", markdown(judged))
	}
	var rows [][]string
	for _, severity := range []finding.Severity{finding.Error, finding.Warning} {
		for i := range r.Findings {
			if f := &r.Findings[i]; f.Severity == severity {
				rows = append(rows, []string{string(severity), code(f.where()), code(f.Rule), code(f.Message) + "<br>in: " + code(cmp.Or(f.context(), f.File)), code(f.Fix)})
			}
		}
	}
	writeTable(&page, []string{"severity", "where", "rule", "finding", "fix"}, rows)
	rows = nil
	for _, gap := range r.Unchecked {
		rows = append(rows, []string{code(gap.Where()), code(gap.Reason)})
	}
	writeTable(&page, []string{"unchecked", "why"}, rows)
	return page.String()
}

func writeTable(page *strings.Builder, titles []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	limit := page.Len() + maxTableBytes
	fmt.Fprintf(page, "| %s |\n|%s\n", strings.Join(titles, " | "), strings.Repeat("---|", len(titles)))
	for i, row := range rows {
		line := "| " + strings.Join(row, " | ") + " |\n"
		if page.Len()+len(line) > limit {
			fmt.Fprintf(page, "\nThe step's log has %d more.\n", len(rows)-i)
			break
		}
		page.WriteString(line)
	}
	page.WriteString("\n")
}

// code sets users' text as a code span, the one place where GitHub makes no link of an address, @name or #number.
func code(text string) string {
	if text == "" {
		return ""
	}
	longest := 0
	for _, run := range strings.FieldsFunc(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	return fence + " " + tableEscapes.Replace(Printable(text)) + " " + fence
}

// A table's row is split before its code spans are read. Parsers differ on a bar after a backslash, so that bar is spelled out.
var tableEscapes = strings.NewReplacer(`\|`, `\\x7c`, "|", `\|`)

// markdown escapes a sentence of raygate's own, which may name a file.
func markdown(text string) string {
	var escaped strings.Builder
	for _, r := range Printable(text) {
		if strings.ContainsRune("\\`*_[]<>&|~$#@!", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
