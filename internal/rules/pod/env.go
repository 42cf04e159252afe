package pod

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/fieldcheck"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/finding"
)

var podEnvInvalid = check.Rule{
	ID:       "pod-env-invalid",
	Severity: finding.Error,
	Summary:  "An environment variable has an invalid name or source.",
	Check:    forEachContainer(podCheck.env),
}

// env never puts a variable's value in a message, nor a bad name, which is often NAME=secret.
func (c podCheck) env(k podContainer) {
	for i := range k.Env {
		v, at := &k.Env[i], k.at.Item("env", i)
		if c.Required(at.Child("name"), v.Name, "the variable's name"); !validEnvName(v.Name) {
			c.Invalid(at.Child("name").Field(), `a variable's name has "=" or a character outside printable ASCII`).Fix("put the name under name and the value under value")
		} else if v.ValueFrom != nil {
			c.envSource(at.Child("valueFrom"), v)
		}
	}
	for i, source := range k.EnvFrom {
		at := k.at.Item("envFrom", i)
		if !validEnvName(source.Prefix) {
			c.Invalid(at.Child("prefix").Field(), `the prefix has "=" or a character outside printable ASCII`).Fix("use letters, digits and '_'")
		}
		switch {
		case (source.ConfigMapRef == nil) == (source.SecretRef == nil):
			c.Invalid(at.Field(), "the envFrom item does not have exactly one source").Fix("give each configMapRef and secretRef its own list item")
		case source.ConfigMapRef != nil:
			c.sourceName(at.Child("configMapRef.name"), source.ConfigMapRef.Name, "ConfigMap name")
		default:
			c.sourceName(at.Child("secretRef.name"), source.SecretRef.Name, "Secret name")
		}
	}
}

// validEnvName is the rule since Kubernetes 1.32. Earlier releases allow less.
func validEnvName(name string) bool {
	for i := range len(name) {
		if c := name[i]; c < ' ' || c > '~' || c == '=' {
			return false
		}
	}
	return true
}

// sourceName lets a name end in a hyphen, since the API server checks these as it checks a generateName.
func (c podCheck) sourceName(at *fieldpath.Path, name, what string) {
	if !strings.HasSuffix(name, "-") {
		c.Name(at, name, what, fieldcheck.Subdomain)
	}
}

func (c podCheck) envSource(at *fieldpath.Path, v *corev1.EnvVar) {
	s := v.ValueFrom
	switch sources := howManySet(s.FieldRef != nil, s.ResourceFieldRef != nil, s.ConfigMapKeyRef != nil, s.SecretKeyRef != nil); {
	case s.FileKeyRef != nil:
		// Whether this counts as a source depends on a feature gate.
	case sources != 1:
		c.Invalid(at.Field(), "variable "+check.Quote(v.Name)+" does not have exactly one source").
			Fix("give valueFrom one of fieldRef, resourceFieldRef, configMapKeyRef and secretKeyRef")
	case v.Value != "":
		c.Invalid(at.Field(), "variable "+check.Quote(v.Name)+" has both value and valueFrom").Fix("keep one")
	case s.FieldRef != nil:
		c.podField(at.Child("fieldRef"), s.FieldRef, "metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName",
			"spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	case s.ResourceFieldRef != nil:
		c.resourceField(at.Child("resourceFieldRef.resource"), s.ResourceFieldRef.Resource)
	case s.ConfigMapKeyRef != nil:
		c.Name(at.Child("configMapKeyRef.name"), s.ConfigMapKeyRef.Name, "ConfigMap name", fieldcheck.Subdomain)
		c.Name(at.Child("configMapKeyRef.key"), s.ConfigMapKeyRef.Key, "ConfigMap key", fieldcheck.DataKey)
	default:
		c.Name(at.Child("secretKeyRef.name"), s.SecretKeyRef.Name, "Secret name", fieldcheck.Subdomain)
		c.Name(at.Child("secretKeyRef.key"), s.SecretKeyRef.Key, "Secret key", fieldcheck.DataKey)
	}
}

// podField checks a reference to one of the given fields of the pod, or to one label or annotation.
func (c podCheck) podField(at *fieldpath.Path, ref *corev1.ObjectFieldSelector, fields ...string) {
	c.OneOf(at.Child("apiVersion"), ref.APIVersion, "version of Pod", "", "v1")
	field, rest, _ := strings.Cut(ref.FieldPath, "['")
	key, closed := strings.CutSuffix(rest, "']")
	switch {
	case slices.Contains(fields, ref.FieldPath):
	case closed && field == "metadata.labels" && kubename.Qualified(key):
	case closed && field == "metadata.annotations" && kubename.AnnotationKey(key):
	case ref.FieldPath == "spec.host" && slices.Contains(fields, "spec.nodeName"): // Its old name still works.
	default:
		c.Invalid(at.Child("fieldPath").Field(), check.Quote(ref.FieldPath)+" is not a field that a pod can read here").
			Fix("use metadata.labels['KEY'], metadata.annotations['KEY'] or one of %s", strings.Join(fields, ", "))
	}
}

func (c podCheck) resourceField(at *fieldpath.Path, name string) {
	list, resource, _ := strings.Cut(name, ".")
	if list != "limits" && list != "requests" || !slices.Contains(containerResources, resource) && !hugePages(corev1.ResourceName(resource)) {
		c.Invalid(at.Field(), check.Quote(name)+" is not a resource that a container can read").
			Fix("use limits or requests with cpu, memory, ephemeral-storage or hugepages-SIZE, as in limits.cpu")
	}
}
