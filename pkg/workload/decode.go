package workload

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
)

// DecodeError is a value that does not fit KubeRay's Go types.
type DecodeError struct {
	Field finding.Path
	Err   error
	// Limit marks an object that may be well-formed but is past one of raygate's limits.
	Limit bool
	// Partial is the object without the values that do not fit. It is nil if the object is too large or not JSON.
	Partial *Workload
}

func (e *DecodeError) Error() string { return fmt.Sprintf("%s: %v", cmp.Or(e.Field, "object"), e.Err) }
func (e *DecodeError) Unwrap() error { return e.Err }

var options = json.JoinOptions(
	json.WithUnmarshalers(json.JoinUnmarshalers(quantity.Unmarshaler, json.UnmarshalFromFunc(unmarshalTime))),
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// unmarshalTime spares a string the type's own method, which starts a second JSON decoder.
func unmarshalTime(d *jsontext.Decoder, t *metav1.Time) error {
	if d.PeekKind() != '"' {
		return errors.ErrUnsupported
	}
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	parsed, err := time.Parse(time.RFC3339, token.String())
	if err == nil {
		t.Time = parsed.Local()
	}
	return err
}

type object[Spec any] struct {
	Metadata *metav1.ObjectMeta `json:"metadata"`
	Spec     *Spec              `json:"spec"`
}

type jobSpec struct {
	rayv1.RayJobSpec
	Shutdown       *bool  `json:"shutdownAfterJobFinishes"`
	DeletionPolicy string `json:"deletionPolicy"`
}

type cronSpec struct {
	rayv1.RayCronJobSpec
	// KubeRay 1.8 keeps the job under jobTemplate.spec; earlier releases keep it directly under jobTemplate.
	Template struct {
		jobSpec
		Metadata jsontext.Value `json:"metadata"`
		Spec     *jobSpec       `json:"spec"`
	} `json:"jobTemplate"`
}

// Decode reads an object for which Known is true, and fills in the CRDs' defaults that rules rely on.
// v1alpha1 is read as v1, of which it is a subset. Unknown fields are passed over. Errors are of type *DecodeError.
func Decode(apiVersion, kind string, data []byte) (*Workload, error) {
	if err := checkSize(data); err != nil {
		return nil, &DecodeError{Err: err, Limit: true}
	}
	w, err := decodeKind(apiVersion, kind, data, json.Unmarshal)
	if err == nil {
		return w, nil
	}
	fault := decodeError(err)
	if _, semantic := errors.AsType[*json.SemanticError](err); semantic {
		fault.Partial, _ = decodeKind(apiVersion, kind, data, unmarshalWhatFits)
	}
	return nil, fault
}

type unmarshalFunc func(data []byte, into any, options ...json.Options) error

// unmarshalWhatFits goes on past a value that does not fit, as encoding/json does.
func unmarshalWhatFits(data []byte, into any, options ...json.Options) error {
	_ = json.Unmarshal(data, into, append(options, jsonv1.ReportErrorsWithLegacySemantics(true))...)
	return nil
}

func decodeKind(apiVersion, kind string, data []byte, unmarshal unmarshalFunc) (w *Workload, err error) {
	w = &Workload{APIVersion: apiVersion, Kind: kind, JSON: data, PassedPath: "metadata"}
	switch kind {
	case RayCluster:
		err = decode(w, unmarshal, func(spec *rayv1.RayClusterSpec) error { w.setCluster(spec, "spec"); return nil })
	case RayJob:
		err = decode(w, unmarshal, func(spec *jobSpec) error { w.setJob(spec, "spec"); return nil })
	case RayService:
		err = decode(w, unmarshal, w.setService)
	case RayCronJob:
		err = decode(w, unmarshal, func(spec *cronSpec) error { return w.setCron(spec, unmarshal) })
	default:
		err = fmt.Errorf("unknown kind %q", kind)
	}
	return w, err
}

func decode[Spec any](w *Workload, unmarshal unmarshalFunc, set func(*Spec) error) error {
	var o object[Spec]
	if err := unmarshal(w.JSON, &o, options); err != nil {
		return err
	}
	if w.HasMetadata = o.Metadata != nil; !w.HasMetadata {
		o.Metadata = &metav1.ObjectMeta{}
	}
	w.Meta, w.Passed = o.Metadata, o.Metadata
	if o.Spec == nil {
		return nil
	}
	return set(o.Spec)
}

func (w *Workload) setCron(spec *cronSpec, unmarshal unmarshalFunc) error {
	w.Cron, w.Passed, w.PassedPath = &spec.RayCronJobSpec, &spec.JobTemplate.ObjectMeta, "spec.jobTemplate.metadata"
	job, path, metadata := spec.Template.Spec, finding.Path("spec.jobTemplate.spec"), any(w.Passed)
	if job == nil {
		job, path, metadata = &spec.Template.jobSpec, "spec.jobTemplate", &spec.Template.jobSpec.Metadata
	}
	w.setJob(job, path)
	if len(spec.Template.Metadata) == 0 {
		return nil
	}
	return unmarshal(spec.Template.Metadata, metadata, options)
}

func (w *Workload) setService(spec *rayv1.RayServiceSpec) error {
	w.Service = spec
	w.setCluster(&spec.RayClusterSpec, "spec.rayClusterConfig")
	if spec.UpgradeStrategy != nil && spec.UpgradeStrategy.ClusterUpgradeOptions != nil {
		setDefault(&spec.UpgradeStrategy.ClusterUpgradeOptions.MaxSurgePercent, 100)
	}
	return nil
}

func (w *Workload) setJob(spec *jobSpec, path finding.Path) {
	spec.SubmissionMode = cmp.Or(spec.SubmissionMode, rayv1.K8sJobMode)
	spec.ShutdownAfterJobFinishes = spec.Shutdown != nil && *spec.Shutdown
	w.Job = &Job{&spec.RayJobSpec, path, spec.Shutdown != nil, spec.ShutdownAfterJobFinishes, spec.DeletionPolicy}
	if spec.RayClusterSpec != nil {
		w.setCluster(spec.RayClusterSpec, path.Child("rayClusterSpec"))
	}
}

func (w *Workload) setCluster(spec *rayv1.RayClusterSpec, path finding.Path) {
	head := &spec.HeadGroupSpec
	groups := make([]Group, 1, 1+len(spec.WorkerGroupSpecs))
	groups[0] = Group{HeadGroup, path.Child("headGroupSpec"), nil, &head.Template, head.RayStartParams, head.Resources, head.Labels}
	workers := path.Child("workerGroupSpecs")
	for i := range spec.WorkerGroupSpecs {
		g := &spec.WorkerGroupSpecs[i]
		setDefault(&g.Replicas, 0)
		setDefault(&g.MinReplicas, 0)
		setDefault(&g.MaxReplicas, math.MaxInt32)
		g.NumOfHosts = cmp.Or(g.NumOfHosts, 1)
		groups = append(groups, Group{g.GroupName, workers.Index(i), g, &g.Template, g.RayStartParams, g.Resources, g.Labels})
	}
	w.Cluster = &Cluster{spec, path, groups}
}

func setDefault(field **int32, value int32) {
	if *field == nil {
		*field = new(value)
	}
}

// decodeError leaves the value out, since it may be a secret.
func decodeError(err error) *DecodeError {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return &DecodeError{Err: err}
	}
	path := finding.PathOf(semantic.JSONPointer.Tokens())
	if errors.Is(err, quantity.ErrRange) {
		return &DecodeError{Field: path, Err: quantity.ErrRange, Limit: true}
	}
	return &DecodeError{Field: path, Err: errors.New("the value does not fit the field's type")}
}
