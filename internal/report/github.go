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
			file := githubProperty.Replace(Printable(filepath.ToSlash(f.File)))
			place = fmt.Sprintf("file=%s,line=%d,col=%d,endColumn=%d,", file, f.Line, f.Column, f.EndColumn)
		}
		fmt.Fprintf(w, "::%s %stitle=%s::%s\n", f.Severity, place, githubProperty.Replace(Printable(f.Rule)), githubData.Replace(f.details()))
	}
	fmt.Fprintln(w, Printable(r.Summary()))
}
