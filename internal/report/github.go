package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"raygate.io/raygate/internal/manifest"
)

// The runner undoes these escapes in a workflow command. Printable has dealt with carriage returns.
var (
	githubData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func (r *Report) writeGitHub(w io.Writer) {
	for i := range r.Findings {
		f := &r.Findings[i]
		place := ""
		if f.File != "" && f.File != manifest.StdinName {
			place = fmt.Sprintf("file=%s,line=%d,col=%d,endColumn=%d,", githubFile(f.File), f.Line, f.Column, f.EndColumn)
		}
		fmt.Fprintf(w, "::%s %stitle=%s::%s\n", f.Severity, place, githubProperty.Replace(Printable(f.Rule)), githubData.Replace(f.details()))
	}
	for _, gap := range r.Unchecked {
		place := ""
		if gap.File != manifest.StdinName {
			place = fmt.Sprintf("file=%s,line=%d,", githubFile(gap.File), max(gap.Line, 1))
		}
		fmt.Fprintf(w, "::notice %stitle=unchecked::%s\n", place, githubData.Replace(Printable(gap.Reason)))
	}
	fmt.Fprintln(w, Printable(r.Summary()))
}

func githubFile(name string) string { return githubProperty.Replace(Printable(filepath.ToSlash(name))) }
