// Package shell tells how bash reads text that KubeRay pastes into a command line. It runs nothing.
package shell

import (
	"errors"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// Word is one argument.
type Word struct {
	// Text is the argument as the program gets it. It is incomplete if the word is Dynamic.
	Text string
	// Variables names what is expanded as $NAME, ${NAME} or Kubernetes' $(NAME).
	Variables []string
	// Runs says that the word holds a command in backticks or $( ).
	Runs bool
	// Dynamic says that the text depends on the environment.
	Dynamic bool
	// Quoted says that the word has quotes of either kind.
	Quoted bool
	// Braces says that brace expansion makes several words of it.
	Braces bool
}

// Arguments is text that follows a command's name.
type Arguments struct {
	// Words ends at the first operator.
	Words []Word
	// Operator is the first thing that ends the command or redirects it, such as &&, ; or a line break.
	Operator string
	// Fault says why bash cannot parse the text.
	Fault string
	// Unjudged says that the text is past a limit, or uses syntax on which the parser and bash may disagree.
	Unjudged bool
}

// Single returns the only word, if the text is exactly one.
func (a Arguments) Single() (Word, bool) {
	if len(a.Words) != 1 || a.Operator != "" || a.Words[0].Braces {
		return Word{}, false
	}
	return a.Words[0], true
}

// Split reads text as the arguments of a command.
func Split(text string) Arguments {
	if words, ok := literalWords(text); ok {
		return Arguments{Words: words}
	}
	return parseArguments(text)
}

func parseArguments(text string) Arguments {
	file, fault := parse("command " + text)
	if file == nil {
		return Arguments{Fault: fault, Unjudged: fault == ""}
	}
	var args Arguments
	stmt := file.Stmts[0]
	switch {
	case stmt.Background:
		args.Operator = "&"
	case stmt.Semicolon.IsValid():
		args.Operator = ";"
	case len(file.Stmts) > 1:
		args.Operator = "\n"
	}
	for binary, ok := stmt.Cmd.(*syntax.BinaryCmd); ok; binary, ok = stmt.Cmd.(*syntax.BinaryCmd) {
		args.Operator, stmt = binary.Op.String(), binary.X
	}
	if len(stmt.Redirs) > 0 {
		args.Operator = stmt.Redirs[0].Op.String()
	}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		for _, arg := range call.Args[1:] {
			if hasManyBraces(arg) {
				return Arguments{Unjudged: true}
			}
			var word Word
			word.Text = word.read(arg.Parts, false)
			word.Braces = syntax.SplitBraces(arg) && hasBraces(arg)
			args.Words = append(args.Words, word)
		}
	}
	return args
}

// Fault says why bash cannot parse a script. It is empty if bash can, or if that is not certain.
func Fault(script string) string {
	_, fault := parse(script)
	return fault
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.Variant(syntax.LangBash)) }}

func parse(script string) (*syntax.File, string) {
	if len(script) > MaxLength {
		return nil, ""
	}
	parser, _ := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	file, err := parser.Parse(shallowReader{strings.NewReader(script)}, "")
	if err == nil {
		return file, ""
	}
	// Bash looks inside arithmetic and ${ } only when it gets there, and tries `((` as two subshells too.
	fault, ok := errors.AsType[syntax.ParseError](err)
	if !ok || strings.Contains(script, "${") || strings.Contains(script, "((") || strings.Contains(script, "$[") {
		return nil, ""
	}
	return nil, fault.Text
}

func hasBraces(word *syntax.Word) bool {
	for _, part := range word.Parts {
		if _, ok := part.(*syntax.BraceExp); ok {
			return true
		}
	}
	return false
}

// read removes the quotes from the parts of a word, and notes what they expand.
func (w *Word) read(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			unescape(&text, part.Value, quoted)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
			w.Dynamic, w.Quoted = w.Dynamic || part.Dollar, true
		case *syntax.DblQuoted:
			text.WriteString(w.read(part.Parts, true))
			w.Quoted = true
		case *syntax.ParamExp:
			if w.Dynamic = true; part.Param != nil {
				w.Variables = append(w.Variables, part.Param.Value)
			}
		case *syntax.CmdSubst:
			if w.Dynamic = true; kubernetesVariable(part) != "" {
				w.Variables = append(w.Variables, kubernetesVariable(part))
			} else {
				w.Runs = true
			}
		default:
			w.Dynamic = true
		}
	}
	return text.String()
}

func unescape(into *strings.Builder, text string, quoted bool) {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("\"$`\\", text[i+1]) >= 0) {
			i++
		}
		into.WriteByte(text[i])
	}
}

// kubernetesVariable returns NAME for $(NAME) in capitals, which the kubelet replaces before bash sees it.
func kubernetesVariable(subst *syntax.CmdSubst) string {
	if subst.Backquotes || len(subst.Stmts) != 1 {
		return ""
	}
	call, ok := subst.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 1 || call.Args[0].Lit() != strings.ToUpper(call.Args[0].Lit()) {
		return ""
	}
	return call.Args[0].Lit()
}
