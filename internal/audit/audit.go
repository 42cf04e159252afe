// Package audit judges the Ray objects of a live cluster as if each were created today. It only reads.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	json "github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"

	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/internal/kube"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/internal/schema"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/internal/watch"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// Options says what to audit, and by what.
type Options struct {
	Policy *policy.Policy
	// Releases holds those that the command line states.
	Releases []platform.Target
	// Lock may be nil.
	Lock *imagelock.Lock
	// Namespace is empty for all namespaces.
	Namespace string
	// SecretKeys is as in watch.Scope.
	SecretKeys bool
	// Now decides which exceptions have expired.
	Now time.Time
}

// Result is the outcome of an audit.
type Result struct {
	// Notes says what could not be read or does not exist, a line each.
	Notes []string

	// objects is ordered by namespace, kind and name.
	objects  []object
	children int
	platform []platform.Target
	time     time.Time
}

// object is one that was judged.
type object struct {
	report.Subject
	apiVersion string
	uid        types.UID
	findings   []report.Finding
	rayUnknown bool
}

func (o object) denied() bool {
	return slices.ContainsFunc(o.findings, func(f report.Finding) bool { return f.Severity == finding.Error })
}

// Run audits a cluster. It fails, rather than report on a part, if any Ray objects cannot be read.
func Run(ctx context.Context, config *rest.Config, options Options) (*Result, error) {
	client, err := kube.New(config)
	if err != nil {
		return nil, err
	}
	resources, err := rayResources(ctx, client)
	if err != nil {
		return nil, err
	}
	a := auditor{Result: &Result{time: options.Now}, engine: engine.Engine{Policy: options.Policy, Store: &inventory.Store{}}, parents: map[parent]bool{}}
	scope := watch.Scope{SecretKeys: options.SecretKeys}
	if options.Namespace != "" {
		scope.Namespaces = []string{options.Namespace}
	}
	if err := watch.Load(ctx, client, a.engine.Store, scope); err != nil {
		return nil, fmt.Errorf("cannot read the cluster: %w", err)
	}
	store := (*state.Store)(a.engine.Store)
	store.SetReleases(options.Releases)
	store.SetLock(options.Lock)
	if a.platform = store.Snapshot().Targets(options.Policy); a.platform[0].Stated {
		a.schema = schema.For(a.platform[0])
	}
	a.noteGaps(resources)
	a.Notes = append(a.Notes, watch.Gaps(store.Snapshot(), scope)...)
	for _, r := range resources {
		if err := r.each(ctx, client, options.Namespace, func(data []byte) error { return a.add(r, data) }); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(a.objects, func(x, y object) int {
		return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Name, y.Name))
	})
	return a.Result, nil
}

type auditor struct {
	*Result
	engine  engine.Engine
	parents map[parent]bool
	// schema is that of a stated release. Without one, the cluster's own CRDs have checked the objects.
	schema *schema.Set
}

type parent struct {
	kind, namespace string
	uid             types.UID
}

func (a *auditor) noteGaps(resources []resource) {
	for _, kind := range kinds {
		if !slices.ContainsFunc(resources, func(r resource) bool { return r.kind == kind }) {
			a.Notes = append(a.Notes, "the cluster has no CRD for "+kind)
		}
	}
}

// childRules hold an object against its parent.
var childRules = []string{"kueue-borrowed-owner", "kueue-cluster-outgrows-parent"}

func (a *auditor) add(r resource, data []byte) error {
	var head struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return fmt.Errorf("cannot read a %s: %w", r.kind, err)
	}
	meta := &head.Metadata
	if r.kind != workload.RayCluster {
		a.parents[parent{r.kind, meta.Namespace, meta.UID}] = true
	}
	judged, err := a.judge(r, data)
	if err != nil {
		return fmt.Errorf("cannot read a %s: %w", r.kind, err)
	}
	findings := judged.Findings
	if a.hasParent(r.kind, meta) {
		if findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return !slices.Contains(childRules, f.Rule) }); len(findings) == 0 {
			a.children++
			return nil
		}
	}
	o := object{Subject: report.Subject{Kind: r.kind, Namespace: meta.Namespace, Name: meta.Name}, apiVersion: r.apiVersion, uid: meta.UID, rayUnknown: judged.RayUnknown}
	for _, f := range findings {
		o.findings = append(o.findings, report.Of(o.Subject, f))
	}
	a.objects = append(a.objects, o)
	return nil
}

func (a *auditor) judge(r resource, data []byte) (engine.Verdict, error) {
	var offline engine.Offline
	if a.schema != nil {
		var object map[string]any
		if err := utiljson.Unmarshal(data, &object); err != nil {
			return engine.Verdict{}, err
		}
		delete(object, "status") // The operator writes it anew.
		data, offline.Schema = a.schema.Normalize(object)
	}
	return a.engine.Check(engine.Request{APIVersion: r.apiVersion, Kind: r.kind, Object: data, Now: a.time}, offline), nil
}

// hasParent reports whether the object's controller exists, and is of a kind from which KubeRay makes this one.
// The parent's findings then say all but what childRules say.
func (a *auditor) hasParent(kind string, meta *metav1.ObjectMeta) bool {
	owner := metav1.GetControllerOfNoCopy(meta)
	if owner == nil || !a.parents[parent{owner.Kind, meta.Namespace, owner.UID}] {
		return false
	}
	if owner.Kind == workload.RayCronJob {
		return kind == workload.RayJob
	}
	return kind == workload.RayCluster
}

// Report returns the findings in the form that all of validate's formats take.
func (r *Result) Report() *report.Report {
	all := &report.Report{Objects: len(r.objects), Platform: r.platform}
	for _, o := range r.objects {
		if o.rayUnknown {
			all.RayUnknown++
		}
		if all.Findings = append(all.Findings, o.findings...); len(o.findings) == 0 {
			all.Passed = append(all.Passed, o.Subject)
		}
	}
	return all
}
