package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Step is one simple command of a script.
type Step struct {
	// Words is never empty.
	Words []Word
	// Background says that the script goes on without waiting for it.
	Background bool
	// Guarded says that it runs only in some cases, or as the reader of a pipe.
	Guarded bool
	// Looped says that it is a part of a loop.
	Looped bool
}

// Is reports whether the command starts with these words. The program may be given with its folder.
func (c Step) Is(words ...string) bool {
	if len(c.Words) < len(words) || path.Base(c.Words[0].Text) != words[0] {
		return false
	}
	return slices.EqualFunc(c.Words[1:len(words)], words[1:], func(w Word, text string) bool { return w.Text == text })
}

// Steps returns a script's commands in the order in which they are written, without those inside functions and
// substitutions. It returns nil if the script cannot be parsed.
func Steps(script string) []Step {
	file, _ := parse(script)
	if file == nil {
		return nil
	}
	var commands stepList
	commands.add(Step{}, file.Stmts...)
	return commands
}

type stepList []Step

// add appends the commands of some statements. They inherit the marks of around.
func (l *stepList) add(around Step, stmts ...*syntax.Stmt) {
	for _, stmt := range stmts {
		c := around
		c.Background = c.Background || stmt.Background
		guarded, looped := c, c
		guarded.Guarded, looped.Looped = true, true
		switch cmd := stmt.Cmd.(type) {
		case *syntax.CallExpr:
			for _, arg := range cmd.Args {
				var word Word
				word.Text = word.read(arg.Parts, false)
				c.Words = append(c.Words, word)
			}
			if c.Words != nil {
				*l = append(*l, c)
			}
		case *syntax.BinaryCmd:
			if l.add(c, cmd.X); cmd.Op == syntax.AndStmt {
				l.add(c, cmd.Y)
			} else {
				l.add(guarded, cmd.Y)
			}
		case *syntax.Block:
			l.add(c, cmd.Stmts...)
		case *syntax.Subshell:
			l.add(c, cmd.Stmts...)
		case *syntax.IfClause:
			for ; cmd != nil; cmd = cmd.Else {
				l.add(guarded, slices.Concat(cmd.Cond, cmd.Then)...)
			}
		case *syntax.CaseClause:
			for _, item := range cmd.Items {
				l.add(guarded, item.Stmts...)
			}
		case *syntax.WhileClause:
			l.add(looped, slices.Concat(cmd.Cond, cmd.Do)...)
		case *syntax.ForClause:
			l.add(looped, cmd.Do...)
		}
	}
}

// ScriptOf returns the script that a program and its arguments amount to: the one given to a shell with -c, or else
// the words themselves, quoted.
func ScriptOf(argv []string) string {
	if len(argv) > 2 && slices.Contains([]string{"bash", "sh", "dash", "zsh"}, path.Base(argv[0])) {
		inline := false
		for i, arg := range argv[1:] {
			switch {
			case strings.HasPrefix(arg, "-"):
				inline = inline || !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
			case strings.HasPrefix(argv[i], "-") && strings.HasSuffix(argv[i], "o"):
				// The name of an option, as in -o pipefail.
			case inline:
				return arg
			}
		}
	}
	words := make([]string, len(argv))
	for i, arg := range argv {
		if words[i] = arg; !Plain(arg) {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
