package engine

import (
	"fmt"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/rules"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/internal/verdict"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// requester is who made a request.
type requester int

const (
	user requester = iota
	operator
	kueueController
)

// requester knows a controller by the policy's accounts, or by a ClusterRoleBinding, which no tenant can create.
func (e Engine) requester(req Request) requester {
	switch cluster := (*state.Store)(e.Store).Snapshot(); {
	case req.User == "":
		return user
	case slices.Contains(cluster.Accounts(state.KubeRayOperator, e.Policy), req.User):
		return operator
	case slices.Contains(cluster.Accounts(state.KueueController, e.policyFor(req.Namespace, req.Now)), req.User):
		return kueueController
	}
	return user
}

// ByController reports whether a request comes from KubeRay's operator or from Kueue.
func (e Engine) ByController(req Request) bool { return e.requester(req) != user }

// withAccountHint names the setting to change where a controller that raygate does not know may have been denied.
func withAccountHint(findings []finding.Finding, o *object, account string) []finding.Finding {
	name, isServiceAccount := strings.CutPrefix(account, state.ServiceAccountPrefix)
	hint := ""
	switch {
	case !isServiceAccount || o.Workload == nil:
	case o.ChildCluster() || o.scheduled():
		hint = "; if %s is KubeRay's operator, add it to the policy's kuberay.operatorAccounts"
	case strings.Contains(name, "kueue") || strings.Contains(name, "appwrapper"):
		hint = "; if %s is Kueue's or AppWrapper's controller, add it to the policy's kueue.controllerAccounts"
	}
	if i := slices.IndexFunc(findings, verdict.IsError); i >= 0 && hint != "" {
		findings[i].Fix += fmt.Sprintf(hint, strings.Replace(name, ":", "/", 1))
	}
	return findings
}

// scheduled reports whether the object is a job that names a RayCronJob as its controller.
func (o *object) scheduled() bool {
	return o.Kind == workload.RayJob && o.Controller() == workload.RayCronJob
}

// validateScheduled holds a RayCronJob's job to the policy. Its RayCronJob may be older than the policy, and would
// otherwise go on starting jobs that nobody judges.
func (o *object) validateScheduled() Verdict {
	p, cronJob := o.subject.Policy, metav1.GetControllerOfNoCopy(o.Meta).Name
	o.subject.Parent = policy.Object{Kind: workload.RayCronJob, Namespace: o.Meta.Namespace, Name: cronJob}
	// The RayCronJob's own labels and annotations may have satisfied or silenced these, and its jobs do not get them.
	o.subject.Ignore += "," + strings.Join(p.AllowIgnore, ",")
	// Who wrote the RayCronJob is not known any more.
	o.user = authenticationv1.UserInfo{}
	o.afterWebhook()
	raw := slices.DeleteFunc(append(decodeFindings(o.fault), rules.RunPolicy(o.facts())...), func(f check.Finding) bool { return f.Rule == "limit-required-label" })
	v := o.verdict(slices.DeleteFunc(o.subject.Decide(raw), func(f finding.Finding) bool { return !verdict.IsError(f) }))
	if v.CronJob = cronJob; p.ScheduledJobs != policy.ActionDeny {
		v.Mode = policy.Audit
	}
	return v
}
