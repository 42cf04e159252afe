package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/pkg/finding"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
	Invocations []sarifInvocation `json:"invocations,omitzero"`
}

// sarifInvocation carries what was not checked. As results, those would open alerts that no edit closes.
type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications"`
}

type sarifNotification struct {
	Level     finding.Severity `json:"level"`
	Message   sarifText        `json:"message"`
	Locations []sarifLocation  `json:"locations"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitzero"`
	Rules   []sarifRule `json:"rules"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID      string    `json:"id"`
	Short   sarifText `json:"shortDescription"`
	Full    sarifText `json:"fullDescription"`
	Help    sarifText `json:"help"`
	Default struct {
		Enabled bool             `json:"enabled"`
		Level   finding.Severity `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifResult struct {
	RuleID       string            `json:"ruleId"`
	RuleIndex    *int              `json:"ruleIndex,omitzero"`
	Level        finding.Severity  `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    []sarifLocation   `json:"locations"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical *sarifPhysical `json:"physicalLocation,omitzero"`
	Logical  []sarifLogical `json:"logicalLocations,omitzero"`
}

type sarifPhysical struct {
	Artifact struct {
		URI string `json:"uri"`
	} `json:"artifactLocation"`
	Region sarifRegion `json:"region"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

type sarifLogical struct {
	Name string `json:"fullyQualifiedName"`
	Kind string `json:"kind"`
}

// Even in plain text, SARIF reads {0} as a placeholder and [text](target) as a link.
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", `\]\(`)

func newSARIFText(printable string) sarifText { return sarifText{sarifEscapes.Replace(printable)} }

func (r *Report) writeSARIF(w io.Writer, options Options) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints"}
	driver := &run.Tool.Driver
	driver.Name, driver.Version = "raygate", options.Version
	indexes := map[string]*int{}
	for i, rule := range options.Rules {
		driver.Rules, indexes[rule.ID] = append(driver.Rules, newSARIFRule(rule)), &i
	}
	repeats, lines := map[string]int{}, lineHasher{}
	for i := range r.Findings {
		f := &r.Findings[i]
		fingerprint := f.fingerprint()
		repeats[fingerprint]++
		fingerprint = fmt.Sprintf("%s:%d", fingerprint, repeats[fingerprint])
		run.Results = append(run.Results, sarifResult{
			RuleID: Printable(f.Rule), RuleIndex: indexes[f.Rule], Level: f.Severity, Message: newSARIFText(f.details()),
			Locations:    []sarifLocation{newSARIFLocation(f)},
			Fingerprints: map[string]string{"raygate/v1": fingerprint, "primaryLocationLineHash": cmp.Or(lines.of(f), fingerprint)},
		})
	}
	var notifications []sarifNotification
	for _, gap := range r.Unchecked {
		at := Finding{Subject: Subject{File: gap.File}, Location: manifest.Location{Line: max(gap.Line, 1), Column: 1, EndColumn: 1}}
		notifications = append(notifications, sarifNotification{finding.Warning, newSARIFText("unchecked: " + Printable(gap.Reason)), []sarifLocation{newSARIFLocation(&at)}})
	}
	if notifications != nil {
		run.Invocations = []sarifInvocation{{true, notifications}}
	}
	return encodeJSON(w, sarifLog{sarifSchema, "2.1.0", []sarifRun{run}})
}

func newSARIFRule(rule Rule) sarifRule {
	help := fmt.Sprintf("%s Run `raygate explain %s` for a failing and a passing example.", rule.Summary, rule.ID)
	if rule.Custom {
		help = rule.Summary + " (a custom rule of the policy file)"
	}
	summary := newSARIFText(Printable(rule.Summary))
	s := sarifRule{ID: Printable(rule.ID), Short: summary, Full: summary, Help: newSARIFText(Printable(help))}
	s.Default.Enabled, s.Default.Level = rule.Severity != finding.Ignore, finding.Warning
	if rule.Severity == finding.Error {
		s.Default.Level = finding.Error
	}
	return s
}

func newSARIFLocation(f *Finding) sarifLocation {
	var location sarifLocation
	if f.File != "" {
		location.Physical = &sarifPhysical{Region: sarifRegion{f.Line, f.Column, f.Line, f.EndColumn}}
		uri := url.URL{Path: filepath.ToSlash(f.File)}
		if filepath.IsAbs(f.File) {
			uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
		}
		location.Physical.Artifact.URI = uri.String()
	}
	if f.Kind != "" {
		location.Logical = []sarifLogical{{Printable(f.Kind + "/" + f.Namespace + "/" + f.Name), "resource"}}
	}
	return location
}

// fingerprint leaves out the line, the message and the order of lists, which change while the fault stays.
func (f *Finding) fingerprint() string {
	parts := []string{f.Rule, filepath.ToSlash(f.File), f.Kind, f.Namespace, f.Name, f.StablePath()}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:16])
}
