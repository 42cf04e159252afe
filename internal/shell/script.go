package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is one simple command of a script.
type Command struct {
	// Joint is what stands before it: "&&", "||", or ";" for a line break too. It is empty for the first.
	Joint string
	// Variables holds the NAME=value words before the program's name, and Words the rest.
	Variables, Words []string
	// Start and End are offsets in the script.
	Start, End int
}

// continuedComment matches a backslash at the end of a comment. The parser goes on with the command, and bash does not.
var continuedComment = regexp.MustCompile(`#.*\\\n`)

// Commands reads a script that is no more than a list of simple commands with fixed arguments. It reports false for
// any other: one with a pipe, a redirection, a background job, an expansion, a compound command or a syntax error.
func Commands(script string) ([]Command, bool) {
	file, _ := parse(script)
	if file == nil || continuedComment.MatchString(script) {
		return nil, false
	}
	var commands []Command
	var add func(joint string, stmt *syntax.Stmt) bool
	add = func(joint string, stmt *syntax.Stmt) bool {
		if stmt.Background || stmt.Negated || len(stmt.Redirs) > 0 {
			return false
		}
		if binary, ok := stmt.Cmd.(*syntax.BinaryCmd); ok {
			return (binary.Op == syntax.AndStmt || binary.Op == syntax.OrStmt) && add(joint, binary.X) && add(binary.Op.String(), binary.Y)
		}
		command, ok := simple(stmt.Cmd)
		if len(commands) > 0 {
			command.Joint = joint
		}
		commands = append(commands, command)
		return ok
	}
	for _, stmt := range file.Stmts {
		if !add(";", stmt) {
			return nil, false
		}
	}
	return commands, len(commands) > 0
}

func simple(cmd syntax.Command) (Command, bool) {
	command, fixed := Command{Start: int(cmd.Pos().Offset()), End: int(cmd.End().Offset())}, true
	text := func(w *syntax.Word) string {
		if w == nil {
			return ""
		}
		var word Word
		text := word.read(w.Parts, false)
		fixed = fixed && !word.Dynamic
		return text
	}
	assignment := func(a *syntax.Assign) string {
		fixed = fixed && a.Array == nil && a.Index == nil && !a.Append
		switch {
		case a.Name == nil:
			return text(a.Value)
		case a.Naked:
			return a.Name.Value
		}
		return a.Name.Value + "=" + text(a.Value)
	}
	switch cmd := cmd.(type) {
	case *syntax.CallExpr:
		for _, a := range cmd.Assigns {
			command.Variables = append(command.Variables, assignment(a))
		}
		for _, arg := range cmd.Args {
			command.Words = append(command.Words, text(arg))
		}
	case *syntax.DeclClause:
		command.Words = []string{cmd.Variant.Value}
		for _, a := range cmd.Args {
			command.Words = append(command.Words, assignment(a))
		}
	default:
		return command, false
	}
	return command, fixed
}

// Same reports whether two commands run the same, wherever they are written.
func (c Command) Same(other Command) bool {
	return c.Joint == other.Joint && slices.Equal(c.Variables, other.Variables) && slices.Equal(c.Words, other.Words)
}

// Rejoin quotes an argument as the Ray CLI does, with Python's list2cmdline, which was made for Windows: double
// quotes, and only around spaces and tabs. A backslash is doubled only before a double quote.
func Rejoin(argument string) string {
	var out strings.Builder
	backslashes := 0
	for i := range len(argument) {
		c := argument[i]
		if c == '"' {
			out.WriteString(strings.Repeat(`\`, backslashes+1))
		}
		if backslashes++; c != '\\' {
			backslashes = 0
		}
		out.WriteByte(c)
	}
	if argument == "" || strings.ContainsAny(argument, " \t") {
		return `"` + out.String() + strings.Repeat(`\`, backslashes) + `"`
	}
	return out.String()
}
