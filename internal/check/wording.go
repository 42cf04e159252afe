package check

import (
	"strings"
	"unicode"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// Quote renders a user's value for a message.
func Quote[T ~string](value T) string { return finding.Quote(string(value)) }

// GroupName names a group in a message.
func GroupName(g workload.Group) string {
	if g.Worker == nil {
		return "the head"
	}
	return "group " + Quote(g.Name)
}

// OneLine makes another program's message, which may hold the user's text, fit into a finding.
func OneLine(text string) string {
	const maxRunes = 200
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text[:min(len(text), 4*maxRunes)]))
	if len(runes) > maxRunes {
		return string(runes[:maxRunes]) + "…"
	}
	return string(runes)
}

// RenameDefaultQueue is the fix where Kueue's own defaulting does harm.
const RenameDefaultQueue = `give the LocalQueue named "default" another name, and the annotation ` + kueue.DefaultQueueAnnotation + `: "true"`
