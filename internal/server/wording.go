package server

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/verdict"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/mutate"
	"raygate.io/raygate/pkg/workload"
)

// Once a request's warnings, from all webhooks, pass 4,096 characters, the API server cuts each to 256 and
// drops the rest without a word. The two budgets stay below that and leave a little to others.
const (
	changeBudget  = 900
	findingBudget = 2900
	maxCutWarning = 256
)

// A denial spells out maxDenialErrors errors and sums up the rest.
const (
	maxDenialErrors = 25
	maxDenialLine   = 1000
)

func changeWarnings(changes []mutate.Change) []string {
	return fit(changes, changeBudget, "changes",
		func(c mutate.Change) string { return c.Mutation }, func(c mutate.Change) string { return "raygate " + c.Message })
}

func findingWarnings(findings []finding.Finding) []string {
	return fit(findings, findingBudget, "findings", ruleOf, func(f finding.Finding) string {
		line := headline(f) + fixOf(f)
		if f.Severity == finding.Error {
			// It goes first, since a warning may be cut short.
			line = strings.Replace(line, "] ", "] "+verdict.WillBeDenied+": ", 1)
		}
		return line
	})
}

// addContact ends a denial with the policy's contact line.
func addContact(status *metav1.Status, contact string) {
	if contact = strings.TrimSpace(contact); contact != "" {
		status.Message += "\n" + clip(contact, maxDenialLine)
	}
}

func ruleOf(f finding.Finding) string { return f.Rule }

func headline(f finding.Finding) string {
	if where := f.Where(); where != "" {
		return "[" + f.Rule + "] " + where + ": " + f.Message
	}
	return "[" + f.Rule + "] " + f.Message
}

func fixOf(f finding.Finding) string {
	if f.Fix == "" {
		return ""
	}
	return "; fix: " + f.Fix
}

// denial answers 403 rather than 422, on which `kubectl apply --force` would delete the stored object.
func denial(kind, name string, errs []finding.Finding) *metav1.Status {
	name = clip(name, maxCutWarning)
	details := &metav1.StatusDetails{Group: workload.APIGroup, Kind: kind, Name: name}
	lines := []string{fmt.Sprintf("%s %q has %d errors:", kind, name, len(errs))}
	if len(errs) == 1 {
		lines[0] = fmt.Sprintf("%s %q has 1 error:", kind, name)
	}
	shown, rest := choose(errs, maxDenialErrors, ruleOf)
	for _, f := range shown {
		lines = append(lines, "  "+clip(headline(f), maxDenialLine))
		if f.Fix != "" {
			lines = append(lines, "    fix: "+clip(f.Fix, maxDenialLine))
		}
		details.Causes = append(details.Causes, metav1.StatusCause{
			Type: metav1.CauseType(f.Rule), Field: clip(f.Where(), maxDenialLine), Message: clip(f.Message+fixOf(f), maxDenialLine),
		})
	}
	if len(rest) > 0 {
		lines = append(lines, "  "+clip(summary(rest, "errors", ruleOf), maxDenialLine))
	}
	return &metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden,
		Message: strings.Join(lines, "\n"), Details: details,
	}
}

// fit words all items in full if the budget allows. Otherwise it gives a choice of them, cut, and a summary.
func fit[T any](items []T, budget int, noun string, group, word func(T) string) []string {
	var lines []string
	left := budget
	for _, item := range items {
		line := clip(word(item), budget)
		if left -= utf8.RuneCountInString(line); left < 0 {
			break
		}
		lines = append(lines, line)
	}
	if left >= 0 {
		return lines
	}
	lines = lines[:0]
	shown, rest := choose(items, budget/maxCutWarning-1, group)
	for _, item := range shown {
		lines = append(lines, clip(word(item), maxCutWarning))
	}
	if len(rest) > 0 {
		lines = append(lines, clip(summary(rest, noun, group), maxCutWarning))
	}
	return lines
}

// choose takes n items, from each group in turn, so that one rule's thousand findings do not hide another's one.
func choose[T any](items []T, n int, group func(T) string) (shown, rest []T) {
	if len(items) <= n {
		return items, nil
	}
	seen := map[string]int{}
	turns, order := make([]int, len(items)), make([]int, len(items))
	for i, item := range items {
		turns[i], order[i] = seen[group(item)], i
		seen[group(item)]++
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(turns[a]-turns[b], a-b) })
	for i, item := range items {
		if slices.Contains(order[:n], i) {
			shown = append(shown, item)
		} else {
			rest = append(rest, item)
		}
	}
	return shown, rest
}

func summary[T any](items []T, noun string, group func(T) string) string {
	var groups []string
	counts := map[string]int{}
	for _, item := range items {
		name := group(item)
		if counts[name]++; counts[name] == 1 {
			groups = append(groups, name)
		}
	}
	for i, name := range groups {
		groups[i] = fmt.Sprintf("%s (%d)", name, counts[name])
	}
	return fmt.Sprintf("and %d more %s, which the raygate command lists in full: %s", len(items), noun, strings.Join(groups, ", "))
}

// clip makes text one printable line of at most limit characters. The API server drops a warning that holds a
// control character, and a terminal would obey it.
func clip(text string, limit int) string {
	if len(text) > limit && utf8.RuneCountInString(text) > limit {
		text = fmt.Sprintf("%.*s…", limit-1, text)
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
