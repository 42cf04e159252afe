package report

import (
	"cmp"
	"encoding/xml"
	"io"
	"strings"

	"raygate.io/raygate/pkg/finding"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`

	byName map[string]*junitSuite
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitFailure `xml:"failure"`
	Skipped *junitSkipped `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

type junitSkipped struct {
	Message string `xml:"message,attr"`
}

// writeJUnit writes a suite for each file, or for each namespace of a cluster, with a case for each finding,
// for each object that has none, and for whatever was not checked.
func (r *Report) writeJUnit(w io.Writer, options Options) error {
	all := junitSuites{junitCounts: junitCounts{Name: "raygate"}, byName: map[string]*junitSuite{}}
	for i := range r.Findings {
		f := &r.Findings[i]
		c := junitCase{Name: strings.TrimSpace(f.Rule + " " + f.context()), Line: f.Line}
		text := Printable(f.where()) + ": " + string(f.Severity) + ": " + f.details()
		if f.Severity == finding.Error || options.FailOn == finding.Warning {
			c.Failure = &junitFailure{Printable(f.Message), Printable(f.Rule), text}
		} else {
			c.Output = text
		}
		all.add(f.Subject, c)
	}
	for _, subject := range r.Passed {
		all.add(subject, junitCase{Name: subject.Object()})
	}
	for _, gap := range r.Unchecked {
		c := junitCase{Name: "unchecked " + gap.Where(), Line: gap.Line}
		if reason := Printable(gap.Reason); options.FailOnUnchecked {
			c.Failure = &junitFailure{reason, "unchecked", reason}
		} else {
			c.Skipped = &junitSkipped{reason}
		}
		all.add(Subject{File: gap.File}, c)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(all); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func (all *junitSuites) add(subject Subject, c junitCase) {
	c.Name, c.Class, c.File = Printable(c.Name), Printable(cmp.Or(subject.File, subject.Namespace)), Printable(subject.File)
	suite := all.byName[c.Class]
	if suite == nil {
		suite = &junitSuite{junitCounts: junitCounts{Name: c.Class}}
		all.byName[c.Class], all.Suites = suite, append(all.Suites, suite)
	}
	suite.Cases = append(suite.Cases, c)
	suite.Tests++
	all.Tests++
	if c.Failure != nil {
		suite.Failures++
		all.Failures++
	}
}
