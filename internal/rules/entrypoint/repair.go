package entrypoint

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"raygate.io/raygate/internal/shell"
)

// flagLine matches a line break before a flag. It takes in a backslash that has a blank after it, and so continues nothing.
var flagLine = regexp.MustCompile(`[ \t]*(\\[ \t]*)?\n([ \t]*--?[A-Za-z])`)

// continueLines returns the text with a backslash before each line that starts with a flag.
func continueLines(text string) string { return flagLine.ReplaceAllString(text, " \\\n$2") }

// repairOperators returns an entrypoint that runs on the cluster all that this one was written to run, or "" where
// the intent is in doubt. Whitespace at its ends stays, so that a block keeps its form.
func repairOperators(entrypoint string) string {
	text := strings.TrimSpace(entrypoint)
	// Whether a variable or a command is meant for the submitter or for the cluster cannot be told.
	if strings.ContainsAny(text, "$`") || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }) {
		return ""
	}
	script := continueLines(text)
	commands, ok := shell.Commands(script)
	if !ok || !unambiguous(script, commands) {
		return ""
	}
	repaired := script
	if len(commands) > 1 {
		if repaired = `bash -c "` + script + `"`; strings.Contains(script, `"`) {
			repaired = "bash -c '" + strings.ReplaceAll(script, "'", `'\''`) + "'"
		}
	}
	if !arrives(repaired, commands) {
		return ""
	}
	return strings.Replace(entrypoint, text, repaired, 1)
}

// preparations set the scene for the command that does the work. A job is not judged by their exit status.
var preparations = []string{"cd", "echo", "export", "mkdir", "set", "source", ".", "ulimit", "unset"}

// unambiguous reports whether every command was meant as one, for the cluster, and its failure would not be hidden.
func unambiguous(script string, commands []shell.Command) bool {
	exitsOnError := false
	for i, c := range commands {
		// The second test finds what continueLines has put inside quotes.
		if len(c.Words) == 0 || slices.ContainsFunc(slices.Concat(c.Variables, c.Words), func(word string) bool { return strings.Contains(word, "\n") }) {
			return false
		}
		if i == 0 {
			continue
		}
		previous := commands[i-1]
		gap := script[previous.End:c.Start]
		exitsOnError = exitsOnError || previous.Words[0] == "set" && slices.ContainsFunc(previous.Words, errexit.MatchString)
		switch {
		case strings.HasPrefix(c.Words[0], "-"), forSubmitter(c.Words):
			return false
		case c.Joint == gap:
			// As in a URL's query, the operator may be part of an argument.
			return false
		case c.Joint != ";":
		case strings.Contains(gap, "\n") && !strings.HasSuffix(gap, "\n"):
			// An indented line may hold more arguments.
			return false
		case !slices.Contains(preparations, previous.Words[0]) && !exitsOnError, previous.Joint != "" && previous.Joint != ";":
			// Today the job has the first command's status. In a list it would have the last one's.
			return false
		}
	}
	return true
}

var errexit = regexp.MustCompile(`^(-[a-z]*e[a-z]*|errexit)$`)

// forSubmitter recognises what people run in the submitter pod on purpose, such as a call that stops its sidecar.
func forSubmitter(words []string) bool {
	program := path.Base(words[0])
	return program == "kubectl" || program == "ray" && slices.Contains(words, "job") ||
		slices.ContainsFunc(words, func(word string) bool {
			return strings.Contains(word, "localhost") || strings.Contains(word, "127.0.0.1")
		})
}

// arrives follows an entrypoint through the submitter's bash, the Ray CLI and the cluster's shell, and reports
// whether just these commands come out.
func arrives(entrypoint string, commands []shell.Command) bool {
	submitted := shell.Split(entrypoint)
	if submitted.Operator != "" || len(submitted.Words) == 0 || len(commands) == 1 && strings.Contains(entrypoint[commands[0].End:], "#") {
		return false
	}
	arguments := make([]string, len(submitted.Words))
	for i, word := range submitted.Words {
		arguments[i] = shell.Rejoin(word.Text)
	}
	run, ok := shell.Commands(strings.Join(arguments, " "))
	if ok && len(commands) > 1 && len(run) == 1 && len(run[0].Words) == 3 {
		run, ok = shell.Commands(run[0].Words[2])
	}
	return ok && slices.EqualFunc(run, commands, shell.Command.Same) && !writtenForSecondShell(commands[0])
}

// writtenForSecondShell reports whether the command, which runs on the cluster already, has a word that the shell there
// acts on today, such as a quoted && or *. Inside bash -c it would be mere text.
func writtenForSecondShell(c shell.Command) bool {
	return slices.ContainsFunc(slices.Concat(c.Variables, c.Words), func(word string) bool {
		args := shell.Split(shell.Rejoin(word))
		again, single := args.Single()
		return args.Fault == "" && (!single || again.Text != word) || !strings.Contains(word, " ") && strings.ContainsAny(word, "&|;<>*?~")
	})
}
