package reference

import (
	"slices"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
)

var missingConfig = check.Rule{
	ID:       "missing-config",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "A container needs a Secret, a ConfigMap or a key that does not exist. The webhook reads neither kind, so only the commands check this.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if !obj.State().Known(state.Secrets.Descriptor) && !obj.State().Known(state.ConfigMaps.Descriptor) {
			return
		}
		c := configCheck{obj, report}
		for pod := range templates(obj) {
			c.pod(pod)
		}
		if !obj.OwnsCluster() {
			return
		}
		if options := obj.Cluster.GcsFaultToleranceOptions; options != nil {
			for field, credential := range ordered.Entries(map[string]*rayv1.RedisCredential{"redisPassword": options.RedisPassword, "redisUsername": options.RedisUsername}) {
				if credential != nil {
					c.variable(obj.Cluster.Path.Child("gcsFaultToleranceOptions").Child(field), credential.ValueFrom)
				}
			}
		}
		if auth := obj.Cluster.AuthOptions; auth != nil && utils.IsAuthEnabled(obj.Cluster.RayClusterSpec) && auth.SecretName != nil {
			field := obj.Cluster.Path.Child("authOptions.secretName")
			c.need(state.Secrets, field, *auth.SecretName, nil, map[finding.Path]string{field: utils.RAY_AUTH_TOKEN_SECRET_KEY})
		}
	},
}

type configCheck struct {
	obj    *facts.Object
	report *check.Reporter
}

func (c configCheck) pod(pod *podspec.Pod) {
	mounted := sets.New[string]()
	for container, origin := range pod.Containers() {
		for _, mount := range container.VolumeMounts {
			mounted.Insert(mount.Name)
		}
		for i, env := range container.Env {
			c.variable(origin.Path.Child("env").Index(i), env.ValueFrom)
		}
		for i, from := range container.EnvFrom {
			at := origin.Path.Child("envFrom").Index(i)
			if ref := from.SecretRef; ref != nil {
				c.need(state.Secrets, at.Child("secretRef.name"), ref.Name, ref.Optional, nil)
			}
			if ref := from.ConfigMapRef; ref != nil {
				c.need(state.ConfigMaps, at.Child("configMapRef.name"), ref.Name, ref.Optional, nil)
			}
		}
	}
	// The kubelet sets up only the volumes that a container mounts.
	for i, volume := range pod.Spec.Volumes {
		if mounted.Has(volume.Name) {
			c.volume(pod.Path.Child("spec.volumes").Index(i), volume)
		}
	}
}

func (c configCheck) variable(at finding.Path, from *corev1.EnvVarSource) {
	if from == nil {
		return
	}
	if ref, at := from.SecretKeyRef, at.Child("valueFrom.secretKeyRef"); ref != nil {
		c.need(state.Secrets, at.Child("name"), ref.Name, ref.Optional, map[finding.Path]string{at.Child("key"): ref.Key})
	}
	if ref, at := from.ConfigMapKeyRef, at.Child("valueFrom.configMapKeyRef"); ref != nil {
		c.need(state.ConfigMaps, at.Child("name"), ref.Name, ref.Optional, map[finding.Path]string{at.Child("key"): ref.Key})
	}
}

func (c configCheck) volume(at finding.Path, volume corev1.Volume) {
	files := func(kind state.Kind[state.Referent], at finding.Path, nameField, name string, optional *bool, items []corev1.KeyToPath) {
		keys := map[finding.Path]string{}
		for i, item := range items {
			keys[at.Child("items").Index(i).Child("key")] = item.Key
		}
		c.need(kind, at.Child(nameField), name, optional, keys)
	}
	if s := volume.Secret; s != nil {
		files(state.Secrets, at.Child("secret"), "secretName", s.SecretName, s.Optional, s.Items)
	}
	if s := volume.ConfigMap; s != nil {
		files(state.ConfigMaps, at.Child("configMap"), "name", s.Name, s.Optional, s.Items)
	}
	for i, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
		at := at.Child("projected.sources").Index(i)
		if s := source.Secret; s != nil {
			files(state.Secrets, at.Child("secret"), "name", s.Name, s.Optional, s.Items)
		}
		if s := source.ConfigMap; s != nil {
			files(state.ConfigMaps, at.Child("configMap"), "name", s.Name, s.Optional, s.Items)
		}
	}
}

// need checks a reference, and the keys that it asks for by their fields.
func (c configCheck) need(kind state.Kind[state.Referent], field finding.Path, name string, optional *bool, keys map[finding.Path]string) {
	// A controller puts kube-root-ca.crt into every namespace.
	if ptr.Deref(optional, false) || name == "kube-root-ca.crt" || madeByKubeRay(c.obj, name) && !strings.HasSuffix(string(field), "authOptions.secretName") {
		return
	}
	if fix, missing := absent(c.obj, c.report, kind, name); missing {
		c.report.At(field, "namespace %s has no %s %s, so the container never starts", check.Quote(c.obj.Meta.Namespace), kind.Kind, check.Quote(name)).Fix("%s", fix)
	}
	found := find(c.obj, kind, name)
	if found == nil || found.Keys == nil {
		return
	}
	for field, key := range ordered.Entries(keys) {
		if _, has := slices.BinarySearch(found.Keys, key); !has {
			c.report.At(field, "%s %s has no key %s, so the container never starts", kind.Kind, check.Quote(name), check.Quote(key)).
				Fix("%s", c.report.DidYouMean(key, alike(key, slices.All(found.Keys)), "add the key, or correct its name"))
		}
	}
}
