package validate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// spot is a field path that stays on the stack, and costs nothing until a finding needs its text.
type spot struct {
	parent *spot
	name   string
	// index is negative unless the spot is an item of the list called name.
	index int
}

func spotAt(path finding.Path) *spot          { return &spot{nil, string(path), -1} }
func (s *spot) field(name string) *spot       { return &spot{s, name, -1} }
func (s *spot) item(list string, i int) *spot { return &spot{s, list, i} }
func (s *spot) path() finding.Path            { return finding.Path(s.appendTo(nil)) }

func (s *spot) appendTo(text []byte) []byte {
	if s.parent != nil {
		text = append(s.parent.appendTo(text), '.')
	}
	text = append(text, s.name...)
	if s.index >= 0 {
		text = append(strconv.AppendInt(append(text, '['), int64(s.index), 10), ']')
	}
	return text
}

// forecast judges one object that KubeRay will create.
type forecast struct {
	check *check
	// what names the object in messages.
	what string
	// pod is nil for a Service.
	pod *workload.Pod
}

// forEachPod makes a rule of a check of one pod, which is given the place of the pod's spec.
func forEachPod(judge func(forecast, spot)) func(*check) {
	return func(c *check) {
		start := len(c.findings)
		for i := range c.pods {
			f := forecast{c, "submitter", &c.pods[i]}
			if f.pod.Group != nil {
				if f.what = "pod"; !c.OwnsCluster() {
					continue
				}
			}
			judge(f, spot{&spot{nil, string(f.pod.Path), -1}, "spec", -1})
		}
		orderByField(c.findings[start:])
	}
}

// orderByField undoes the random order in which maps are read.
func orderByField(findings []finding.Finding) {
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return cmp.Compare(a.Field, b.Field) })
}

// podContainer is a container of the template, or what the user set on a sidecar that KubeRay adds.
type podContainer struct {
	*corev1.Container
	at          spot
	init, added bool
}

func forEachContainer(judge func(forecast, podContainer)) func(*check) {
	return forEachPod(func(f forecast, spec spot) {
		f.containers(spec, func(k podContainer) { judge(f, k) })
	})
}

func (f forecast) containers(spec spot, visit func(podContainer)) {
	for i := range f.pod.Spec.Containers {
		visit(podContainer{Container: &f.pod.Spec.Containers[i], at: spot{spec.parent, "spec.containers", i}})
	}
	for i := range f.pod.Spec.InitContainers {
		visit(podContainer{Container: &f.pod.Spec.InitContainers[i], at: spot{spec.parent, "spec.initContainers", i}, init: true})
	}
	if !f.head() {
		return
	}
	// The options have the field names of a container.
	if o := f.check.Cluster.AutoscalerOptions; o != nil && f.autoscaler() {
		visit(podContainer{added: true, at: *spotAt(f.check.Cluster.Path).field("autoscalerOptions"), Container: &corev1.Container{
			Resources: ptr.Deref(o.Resources, corev1.ResourceRequirements{}), ImagePullPolicy: ptr.Deref(o.ImagePullPolicy, ""),
			Env: o.Env, EnvFrom: o.EnvFrom, VolumeMounts: o.VolumeMounts, SecurityContext: o.SecurityContext,
		}})
	}
	if history := f.check.Cluster.HistoryServerOptions; history != nil && history.CollectorOptions != nil {
		o := history.CollectorOptions
		visit(podContainer{added: true, at: *spotAt(f.check.Cluster.Path).field("historyServerOptions.collectorOptions"), Container: &corev1.Container{
			Resources: ptr.Deref(o.Resources, corev1.ResourceRequirements{}), ImagePullPolicy: ptr.Deref(o.ImagePullPolicy, ""),
			Env: o.Env, SecurityContext: o.SecurityContext,
		}})
	}
}

func (f forecast) submitter() bool  { return f.pod.Group == nil }
func (f forecast) head() bool       { return f.pod.Group != nil && f.pod.Group.Worker == nil }
func (f forecast) worker() bool     { return f.pod.Group != nil && f.pod.Group.Worker != nil }
func (f forecast) autoscaler() bool { return f.head() && f.check.Cluster.Autoscaling() }

func (f forecast) sidecarSubmitter() bool {
	return f.head() && f.check.Job != nil && f.check.Job.SubmissionMode == rayv1.SidecarMode
}

// injected reports whether the pod asks another webhook, such as Vault's or Istio's, to add to it.
func (f forecast) injected() bool {
	for _, marks := range []map[string]string{f.pod.Annotations, f.pod.Labels} {
		for key, value := range marks {
			if (strings.Contains(key, "inject") || key == "gke-gcsfuse/volumes") && value != "false" && value != "disabled" {
				return true
			}
		}
	}
	return false
}

// refuse reports a fault, given without its consequence. It is only a warning in a group that can have no pods,
// since the rest of the cluster runs; scaling that group up later is not a new fault.
func (f forecast) refuse(field finding.Path, fault string) note {
	idle := f.pod != nil && f.worker() && f.check.Cluster.MostPods(*f.pod.Group) == 0 && !f.check.Stored
	return f.check.report(field, "%s, so the API server will refuse the %s", fault, f.what).doubtIf(idle)
}

// need reports a field that is empty.
func (f forecast) need(at *spot, value, what string) {
	if value == "" {
		f.refuse(at.path(), what+" is missing").fix("set it")
	}
}

// nameForm is a kind of name in Kubernetes.
type nameForm struct {
	valid func(string) bool
	text  string
}

var (
	dnsLabelForm   = nameForm{kubename.DNSLabel, kubename.DNSLabelForm}
	subdomainForm  = nameForm{kubename.Subdomain, kubename.SubdomainForm}
	qualifiedForm  = nameForm{kubename.Qualified, kubename.QualifiedForm}
	labelValueForm = nameForm{kubename.LabelValue, kubename.LabelValueForm}
	portNameForm   = nameForm{kubename.Port, kubename.PortForm}
)

// named reports a name that does not have its form, and says whether it has.
func (f forecast) named(at *spot, name, what string, form nameForm) bool {
	valid := form.valid(name)
	if !valid {
		f.misnamed(at.path(), name, what, form.text)
	}
	return valid
}

// optionallyNamed is named for a field that may be left out.
func (f forecast) optionallyNamed(at *spot, name, what string, form nameForm) bool {
	return name == "" || f.named(at, name, what, form)
}

func (f forecast) misnamed(field finding.Path, name, what, form string) note {
	return f.refuse(field, q(name)+" is not a valid "+what).fix("use %s", form)
}

// among reports a value that is none of the choices, and says whether it is one. An empty choice, which must
// come first, lets the field be left out.
func (f forecast) among(at *spot, value, what string, choices ...string) bool {
	if slices.Contains(choices, value) {
		return true
	}
	if choices[0] == "" {
		choices = choices[1:]
	}
	n := f.refuse(at.path(), q(value)+" is not a valid "+what).fix("use one of %s", strings.Join(choices, ", "))
	if i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, value) }); i >= 0 {
		n.fix("write %s", choices[i]).repair(choices[i])
	}
	return false
}

// between reports a number outside its bounds, and says whether it is within them.
func (f forecast) between(at *spot, value int64, what string, low, high int64) bool {
	within := low <= value && value <= high
	if !within {
		f.refuse(at.path(), what+" is out of range").fix("use a number from %d to %d, not %d", low, high, value)
	}
	return within
}

// repeats finds values that came before. It allocates only for more values than real pods have.
type repeats[T comparable] struct {
	few   [16]T
	count int
	many  map[T]bool
}

func (r *repeats[T]) has(value T) bool {
	return slices.Contains(r.few[:r.count], value) || r.many[value]
}

// again adds a value, and reports whether it was there already.
func (r *repeats[T]) again(value T) bool {
	switch {
	case r.has(value):
		return true
	case r.count < len(r.few):
		r.few[r.count] = value
		r.count++
	case r.many == nil:
		r.many = map[T]bool{value: true}
	default:
		r.many[value] = true
	}
	return false
}

// howManySet counts the alternatives that are set, where Kubernetes wants exactly one.
func howManySet(alternatives ...bool) int {
	count := 0
	for _, set := range alternatives {
		if set {
			count++
		}
	}
	return count
}
