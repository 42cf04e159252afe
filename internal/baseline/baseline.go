// Package baseline records the findings that a repository has today, so that only new ones fail a run.
package baseline

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/report"
)

const formatVersion = 1

// key identifies a finding by what stays the same when lines move. File is relative to the baseline's folder.
type key struct {
	File      string `json:"file"`
	Kind      string `json:"kind,omitzero"`
	Namespace string `json:"namespace,omitzero"`
	Name      string `json:"name,omitzero"`
	Rule      string `json:"rule"`
	Field     string `json:"field,omitzero"`
}

type entry struct {
	key
	Count int `json:"count"`
}

type document struct {
	Version  int     `json:"version"`
	Findings []entry `json:"findings"`
}

// Baseline is a set of accepted findings.
type Baseline struct {
	dir, workDir string
	counts       map[key]int
}

func newBaseline(path string) (*Baseline, error) {
	workDir, err := os.Getwd()
	b := &Baseline{workDir: workDir, counts: map[key]int{}}
	b.dir = filepath.Dir(b.absolute(path))
	return b, err
}

// Load reads a file that Write wrote.
func Load(path string) (*Baseline, error) {
	data, err := manifest.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the baseline: %w", err)
	}
	var doc document
	text := transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	if err := json.UnmarshalRead(text, &doc, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf("%s is not a baseline as --write-baseline writes them: %w", path, err)
	}
	if doc.Version != formatVersion {
		return nil, fmt.Errorf("%s is not a baseline of version %d; write it again with --write-baseline", path, formatVersion)
	}
	b, err := newBaseline(path)
	for _, e := range doc.Findings {
		b.counts[e.key] += e.Count
	}
	return b, err
}

// Write records a report's findings in a file, sorted so that it diffs well, and returns them as a baseline.
func Write(path string, r *report.Report) (*Baseline, error) {
	if err := checkReplaceable(path); err != nil {
		return nil, err
	}
	b, err := newBaseline(path)
	if err != nil {
		return nil, err
	}
	for i := range r.Findings {
		b.counts[b.keyOf(&r.Findings[i])]++
	}
	doc := document{Version: formatVersion}
	for _, k := range slices.SortedFunc(maps.Keys(b.counts), compareKeys) {
		doc.Findings = append(doc.Findings, entry{k, b.counts[k]})
	}
	var out bytes.Buffer
	if err := json.MarshalEncode(jsontext.NewEncoder(&out, jsontext.WithIndent("  ")), doc); err != nil {
		return nil, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return b, atomic.WriteFile(target, &out)
	}
	return b, os.WriteFile(path, out.Bytes(), 0o666)
}

// checkReplaceable guards against `--write-baseline *.yaml`, where the shell puts a manifest in the flag's place.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return nil
	}
	if info.Mode().IsRegular() {
		if _, err := Load(path); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%s exists and is not a baseline; remove it first if it is to be replaced", path)
}

// Filter takes the accepted findings out of a report. Where there are more of one kind than were recorded, the
// later ones stay.
func (b *Baseline) Filter(r *report.Report) {
	left := maps.Clone(b.counts)
	r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool {
		k := b.keyOf(&f)
		if left[k] <= 0 {
			return false
		}
		left[k]--
		if r.Baselined++; f.Fixable && r.Fixable > 0 {
			r.Fixable--
		}
		return true
	})
}

func (b *Baseline) keyOf(f *report.Finding) key {
	file := f.File
	if relative, err := filepath.Rel(b.dir, b.absolute(file)); err == nil && file != manifest.StdinName {
		file = relative
	}
	valid := func(text string) string { return strings.ToValidUTF8(text, "\ufffd") }
	return key{valid(filepath.ToSlash(file)), valid(f.Kind), valid(f.Namespace), valid(f.Name), f.Rule, valid(f.StablePath())}
}

func (b *Baseline) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(b.workDir, path)
}

func compareKeys(a, b key) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace),
		cmp.Compare(a.Name, b.Name), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Field, b.Field))
}
