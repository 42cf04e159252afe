package server

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"

	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/validate"
)

// outcome is a request's verdict, as metrics, logs and audit annotations name it.
type outcome string

const (
	allowed outcome = "allowed"
	mutated outcome = "mutated"
	warned  outcome = "warned"
	denied  outcome = "denied"
	// wouldDeny is an object with errors that the mode admits.
	wouldDeny outcome = "would-deny"
	skipped   outcome = "skipped"
	failed    outcome = "failed"
	malformed outcome = "malformed"
	// overloaded is a request for which there was no room or time.
	overloaded outcome = "overloaded"
	abandoned  outcome = "abandoned"
	// namespaceUnknown is a request whose policy depends on a namespace that is not in view.
	namespaceUnknown outcome = "namespace-unknown"
)

// maxLoggedFields keeps a log line short.
const maxLoggedFields = 20

// mutate reports each change as a warning, so that none is silent.
func (a *admission) mutate(e engine.Engine, req *request, in engine.Request) reply {
	changes := e.Mutate(in)
	if len(changes) == 0 {
		return reply{response: response{Allowed: true}, result: allowed}
	}
	patch, err := engine.MarshalPatch(changes)
	if err != nil {
		return a.fail(e, req, "the patch could not be encoded")
	}
	var mutations []string
	for _, change := range changes {
		if !slices.Contains(mutations, change.Mutation) {
			mutations = append(mutations, change.Mutation)
			a.metrics.mutations.WithLabelValues(change.Mutation, in.Kind).Inc()
		}
	}
	return reply{result: mutated, response: response{
		Allowed: true, Patch: patch, PatchType: string(admissionv1.PatchTypeJSONPatch), Warnings: changeWarnings(changes),
		AuditAnnotations: map[string]string{"mutations": strings.Join(mutations, ",")},
	}}
}

func (a *admission) validate(e engine.Engine, req *request, in engine.Request) reply {
	verdict := e.Validate(in)
	if !verdict.Denied() {
		a.recordExceptions(e.Policy, req, verdict)
	}
	if len(verdict.Findings) == 0 {
		return reply{response: response{Allowed: true}, result: allowed}
	}
	resp, result := response{Allowed: !verdict.Denied()}, warned
	errs, warnings := bySeverity(verdict.Findings)
	switch {
	case verdict.Denied():
		resp.Status, resp.Warnings, result = denial(in.Kind, verdict.Name, errs), findingWarnings(warnings), denied
		addContact(resp.Status, verdict.Contact)
	case verdict.Mode != policy.Audit:
		// Errors go first, so that they are the last to be cut.
		resp.Warnings = findingWarnings(slices.Concat(errs, warnings))
	}
	if len(errs) > 0 && resp.Allowed {
		result = wouldDeny
	}
	resp.AuditAnnotations = map[string]string{"verdict": string(result), "mode": string(verdict.Mode)}
	errorRules := a.record(&resp, "errors", in.Kind, verdict.Mode, errs)
	a.record(&resp, "warnings", in.Kind, verdict.Mode, warnings)
	if len(errs) > 0 {
		a.logDenial(req, verdict, result, errorRules, errs)
		a.recordEvent(req, verdict, errs)
		if verdict.CronJob != "" {
			a.metrics.scheduledViolations.WithLabelValues(string(result)).Inc()
		}
	}
	a.logInternalErrors(req, verdict.Findings)
	return reply{response: resp, result: result}
}

func bySeverity(findings []finding.Finding) (errs, warnings []finding.Finding) {
	for _, f := range findings {
		if f.Severity == finding.Error {
			errs = append(errs, f)
		} else {
			warnings = append(warnings, f)
		}
	}
	return errs, warnings
}

// record counts and annotates the rules behind findings of one severity, once each, and returns them.
func (a *admission) record(resp *response, annotation, kind string, mode policy.Mode, findings []finding.Finding) []string {
	var rules []string
	for _, f := range findings {
		if !slices.Contains(rules, f.Rule) {
			rules = append(rules, f.Rule)
			a.metrics.findings.WithLabelValues(f.Rule, kind, string(f.Severity), string(mode)).Inc()
		}
	}
	if len(rules) > 0 {
		resp.AuditAnnotations[annotation] = strings.Join(rules, ",")
	}
	return rules
}

// logDenial leaves messages out, since they quote values, those of environment variables among them.
func (a *admission) logDenial(req *request, verdict engine.Verdict, result outcome, rules []string, errs []finding.Finding) {
	fields := make([]string, min(len(errs), maxLoggedFields))
	for i := range fields {
		fields[i] = clip(string(errs[i].Field), maxCutWarning)
	}
	log := a.log
	if verdict.CronJob != "" {
		log = log.With("cronJob", clip(verdict.CronJob, maxCutWarning))
	}
	log.Info(string(result), "user", req.UserInfo.Username, "operation", req.Operation, "kind", req.Kind.Kind,
		"namespace", verdict.Namespace, "name", clip(verdict.Name, maxCutWarning), "rules", rules, "fields", fields, "errors", len(errs),
		"mode", verdict.Mode, "dryRun", req.DryRun, "uid", req.UID)
}

// recordExceptions logs and counts the exceptions thanks to which an object is admitted.
func (a *admission) recordExceptions(p *policy.Policy, req *request, verdict engine.Verdict) {
	for _, use := range verdict.Exceptions {
		exception := p.Exceptions[use.Index]
		a.metrics.exceptions.WithLabelValues(use.Rule).Inc()
		a.log.Info("excepted", "user", req.UserInfo.Username, "operation", req.Operation, "kind", req.Kind.Kind,
			"namespace", verdict.Namespace, "name", clip(verdict.Name, maxCutWarning), "rule", use.Rule,
			"exception", use.Index, "reason", exception.Reason, "expires", exception.Expires, "dryRun", req.DryRun, "uid", req.UID)
	}
}

func (a *admission) logInternalErrors(req *request, findings []finding.Finding) {
	for _, f := range findings {
		if f.Rule == validate.InternalError {
			// Rules quote all that may come from the object, and name what failed before that.
			cause, _, _ := strings.Cut(f.Message, `"`)
			a.internalError(req, strings.TrimRight(cause, ": "))
		}
	}
}
