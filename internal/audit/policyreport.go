package audit

import (
	"bufio"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/validate"
)

const source = "raygate"

// policyReport is the part of wgpolicyk8s.io/v1alpha2 that an audit fills in.
type policyReport struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta      `json:"metadata"`
	Scope           corev1.ObjectReference `json:"scope"`
	Summary         map[string]int         `json:"summary"`
	Results         []policyResult         `json:"results"`
}

type policyResult struct {
	Source     string            `json:"source"`
	Policy     string            `json:"policy"`
	Rule       string            `json:"rule,omitempty"`
	Result     string            `json:"result"`
	Message    string            `json:"message,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
	Scored     bool              `json:"scored"`
	Timestamp  metav1.Timestamp  `json:"timestamp"`
}

// WritePolicyReports writes a YAML document for each object. A report for a whole namespace could outgrow what
// the API server stores; these stay small, and go away with the objects that own them.
func (r *Result) WritePolicyReports(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, o := range r.objects {
		data, err := yaml.Marshal(r.policyReport(o))
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "---\n%s", data)
	}
	return out.Flush()
}

func (r *Result) policyReport(o object) policyReport {
	p := policyReport{
		TypeMeta: metav1.TypeMeta{APIVersion: "wgpolicyk8s.io/v1alpha2", Kind: "PolicyReport"},
		Metadata: metav1.ObjectMeta{
			Name: source + "-" + string(o.uid), Namespace: o.Namespace, Labels: map[string]string{"app.kubernetes.io/managed-by": source},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: o.apiVersion, Kind: o.Kind, Name: o.Name, UID: o.uid}},
		},
		Scope:   corev1.ObjectReference{APIVersion: o.apiVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, UID: o.uid},
		Summary: map[string]int{"pass": 0, "fail": 0, "warn": 0, "error": 0, "skip": 0},
	}
	add := func(result policyResult) {
		result.Source, result.Policy, result.Scored, result.Timestamp.Seconds = source, source, true, r.time.Unix()
		p.Results = append(p.Results, result)
		p.Summary[result.Result]++
	}
	for _, f := range o.findings {
		add(policyResult{
			Rule: f.Rule, Result: outcome(f), Message: report.Printable(f.Message),
			Properties: map[string]string{"field": report.Printable(string(f.Field)), "fix": report.Printable(f.Fix)},
		})
	}
	// A clean object gets a report too, which replaces the one from before it was fixed.
	if len(o.findings) == 0 {
		add(policyResult{Result: "pass"})
	}
	return p
}

// outcome follows the API, in which "error" means that a policy could not be evaluated.
func outcome(f report.Finding) string {
	switch {
	case f.Severity == finding.Error:
		return "fail"
	case f.Rule == validate.InternalError || f.Rule == validate.Unreadable:
		return "error"
	}
	return "warn"
}
