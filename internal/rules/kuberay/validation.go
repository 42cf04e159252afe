package kuberay

import (
	"reflect"
	"slices"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// KubeRay's validation returns only its first error. So each part of the object is put to it apart, beside
// stand-ins for the others, and a fault that another rule reports hides nothing in the other parts.
var kuberayValidation = check.Rule{
	ID:       "kuberay-validation",
	Severity: finding.Error,
	Summary:  "KubeRay's own validation refuses the object, for a reason that no other rule covers.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, part := range []struct {
			name     string
			validate func(*facts.Object) error
		}{{"cluster", validateCluster}, {"upgrade", validateUpgrade}, {"job", validateJob}, {"service", validateService}} {
			// The gates are those of this process, not the operator's. kuberay-feature-gate knows the operator's.
			if err := part.validate(obj); err != nil && !strings.Contains(err.Error(), "feature gate") {
				// Fixing one error may bring the next to light, which is not the update's doing.
				f := report.FromKubeRay("spec", err.Error()).WithAmount(part.name, 0).With(platform.LinkedValidation)
				if f.KubeRayError = err.Error(); part.name == "service" && strings.Contains(f.KubeRayError, "UpgradeStrategy.Type value") {
					f.With(platform.ServiceUpgradeTypeChecked)
				}
			}
		}
	},
}

func validateCluster(obj *facts.Object) error {
	if obj.Cluster == nil {
		return nil
	}
	spec := new(withoutAlphaFeatures(*obj.Cluster.RayClusterSpec))
	err := utils.ValidateRayClusterSpec(spec, obj.Passed.Annotations)
	if err == nil && obj.Cron != nil {
		// A RayCronJob's template is also validated without its annotations.
		err = utils.ValidateRayClusterSpec(spec, nil)
	}
	return err
}

// withoutAlphaFeatures leaves out what KubeRay's validation refuses unless a feature gate of the whole process is
// switched on. Other rules check those features.
func withoutAlphaFeatures(spec rayv1.RayClusterSpec) rayv1.RayClusterSpec {
	spec.HistoryServerOptions, spec.NetworkPolicy, spec.TLSOptions = nil, nil, nil
	if spec.GcsFaultToleranceOptions != nil {
		spec.GcsFaultToleranceOptions = &rayv1.GcsFaultToleranceOptions{RedisAddress: "valid"}
	}
	if slices.ContainsFunc(spec.WorkerGroupSpecs, func(g rayv1.WorkerGroupSpec) bool { return len(g.LabelRefs) > 0 }) {
		spec.WorkerGroupSpecs = slices.Clone(spec.WorkerGroupSpecs)
		for i := range spec.WorkerGroupSpecs {
			spec.WorkerGroupSpecs[i].LabelRefs = nil
		}
	}
	return spec
}

func validateUpgrade(obj *facts.Object) error {
	if obj.Kind != workload.RayCluster || obj.Cluster == nil || obj.Cluster.UpgradeStrategy == nil {
		return nil
	}
	return utils.ValidateRayClusterUpgradeOptions(&rayv1.RayCluster{ObjectMeta: *obj.Meta, Spec: *obj.Cluster.RayClusterSpec})
}

func validateJob(obj *facts.Object) error {
	if obj.Job == nil || ordinary(*obj.Job.RayJobSpec) {
		return nil
	}
	job := &rayv1.RayJob{Spec: *obj.Job.RayJobSpec}
	// The runtime env has been parsed already, within limits that KubeRay's parser lacks.
	job.Spec.RuntimeEnvYAML = ""
	if obj.Cluster != nil {
		job.Spec.RayClusterSpec = obj.StandInCluster()
	}
	return utils.ValidateRayJobSpec(job)
}

// ordinary reports whether a job sets only the everyday fields, of which the rules know all that KubeRay checks.
// Such a job is not put to KubeRay, whose validation starts a YAML parser even for an empty runtime env.
func ordinary(job rayv1.RayJobSpec) bool {
	job.RayClusterSpec, job.Entrypoint, job.RuntimeEnvYAML, job.Suspend, job.ShutdownAfterJobFinishes = nil, "", "", false, false
	job.TTLSecondsAfterFinished, job.ActiveDeadlineSeconds, job.BackoffLimit, job.SubmitterPodTemplate = 0, nil, nil, nil
	mode := job.SubmissionMode
	job.SubmissionMode = ""
	return mode == rayv1.K8sJobMode && reflect.ValueOf(&job).Elem().IsZero()
}

func validateService(obj *facts.Object) error {
	if obj.Service == nil {
		return nil
	}
	service := &rayv1.RayService{Spec: *obj.Service}
	service.Spec.RayClusterSpec = *obj.StandInCluster()
	if incrementalUpgrade(obj.Service) {
		service.Spec.UpgradeStrategy = nil // kuberay-service-option judges it, by the operator's gate.
	}
	return utils.ValidateRayServiceSpec(service)
}
