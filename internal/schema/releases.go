package schema

import (
	"fmt"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

// has reports whether the table has a kind, and the field in it that a trail leads to.
func (t *table) has(apiVersion, kind string, trail []place) bool {
	r := t.find(apiVersion, kind)
	if r == nil {
		return false
	}
	index := r.Root
	for _, step := range trail {
		if n := t.Nodes[index]; n.Element != 0 {
			index = n.Element
		} else if index = n.Fields[step.Key]; index == 0 {
			return false
		}
	}
	return true
}

// otherRelease returns the first release after the target's that has a kind or a field, with newer set. Else it
// returns the release that removed it, if any did.
func (s *Set) otherRelease(apiVersion, kind string, trail []place) (release platform.Release, newer, found bool) {
	if s.target.Product == "" {
		return release, false, false
	}
	has := func(set func() *Set) bool { return set().table.has(apiVersion, kind, trail) }
	own := indexOf(s.target.Release)
	if i := slices.IndexFunc(builtin[own+1:], has); i >= 0 {
		return firstOf(own + 1 + i), true, true
	}
	for i := own - 1; i >= 0; i-- {
		if has(builtin[i]) {
			return firstOf(i + 1), false, true
		}
	}
	return release, false, false
}

// firstOf names one of Releases by its minor version, unless it differs from an earlier patch.
func firstOf(i int) platform.Release {
	if i > 0 && Releases[i-1].MinorOnly() == Releases[i].MinorOnly() {
		return Releases[i]
	}
	return Releases[i].MinorOnly()
}

// explainField rewords the finding on an unknown field that another release has. Any other gets the guess at what was meant.
func (s *Set) explainField(f *finding.Finding, apiVersion, kind string, trail []place, guess string) {
	name := finding.Quote(trail[len(trail)-1].Key)
	switch release, newer, found := s.otherRelease(apiVersion, kind, trail); {
	case found && newer:
		f.Message = fmt.Sprintf("field %s needs KubeRay %s: with %s the API server refuses the object or drops the field", name, release, s.target.Name())
		if f.Fix = "remove it, or upgrade KubeRay"; trail[0].Key == "spec" && len(trail) == 3 && trail[1].Key == "jobTemplate" {
			f.Fix = "write the job's spec directly under jobTemplate, or upgrade KubeRay"
		}
	case found:
		f.Message = fmt.Sprintf("field %s is gone from here since KubeRay %s: with %s the API server refuses the object or drops the field", name, release, s.target.Name())
		if f.Fix = "remove it"; len(trail) == 3 && trail[1].Key == "jobTemplate" {
			f.Fix = "move the job's spec under jobTemplate.spec"
		} else if trail[len(trail)-1].Key == "deletionPolicy" {
			f.Fix = "write deletionStrategy instead"
		} else if strings.HasPrefix(guess, didYouMean) {
			f.Fix = guess
		}
		if s.target.Assumed {
			f.Fix += "; if you run an older KubeRay, say so with --kuberay"
		}
	case guess != "":
		f.Fix = guess
	}
}

// soften makes warnings of what a release that is newer than raygate knows may accept: new kinds, fields and choices.
func (s *Set) soften(findings []finding.Finding) []finding.Finding {
	if s.target.Product == "" || !s.target.Unknown() {
		return findings
	}
	for i, f := range findings {
		if f.Rule == check.UnknownField || f.Rule == check.UnknownKind || f.Rule == check.MissingField || f.Rule == check.InvalidValue {
			findings[i].Severity, findings[i].Edit = finding.Warning, nil
			findings[i].Message += s.target.Caveat()
		}
	}
	return findings
}
