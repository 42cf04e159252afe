package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/kubename"
)

// env never puts a variable's value in a message, nor a bad name, which is often NAME=secret.
func (f forecast) env(k podContainer) {
	for i := range k.Env {
		v, at := &k.Env[i], k.at.item("env", i)
		if f.need(at.field("name"), v.Name, "the variable's name"); !validEnvName(v.Name) {
			f.refuse(at.field("name").path(), `a variable's name has "=" or a character outside printable ASCII`).fix("put the name under name and the value under value")
		} else if v.ValueFrom != nil {
			f.envSource(at.field("valueFrom"), v)
		}
	}
	for i, source := range k.EnvFrom {
		at := k.at.item("envFrom", i)
		if !validEnvName(source.Prefix) {
			f.refuse(at.field("prefix").path(), `the prefix has "=" or a character outside printable ASCII`).fix("use letters, digits and '_'")
		}
		switch {
		case (source.ConfigMapRef == nil) == (source.SecretRef == nil):
			f.refuse(at.path(), "the envFrom item does not have exactly one source").fix("give each configMapRef and secretRef its own list item")
		case source.ConfigMapRef != nil:
			f.sourceName(at.field("configMapRef.name"), source.ConfigMapRef.Name, "ConfigMap name")
		default:
			f.sourceName(at.field("secretRef.name"), source.SecretRef.Name, "Secret name")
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
func (f forecast) sourceName(at *spot, name, what string) {
	if !strings.HasSuffix(name, "-") {
		f.named(at, name, what, subdomainForm)
	}
}

func (f forecast) envSource(at *spot, v *corev1.EnvVar) {
	s := v.ValueFrom
	switch sources := howManySet(s.FieldRef != nil, s.ResourceFieldRef != nil, s.ConfigMapKeyRef != nil, s.SecretKeyRef != nil); {
	case s.FileKeyRef != nil:
		// Whether this counts as a source depends on a feature gate.
	case sources != 1:
		f.refuse(at.path(), "variable "+q(v.Name)+" does not have exactly one source").
			fix("give valueFrom one of fieldRef, resourceFieldRef, configMapKeyRef and secretKeyRef")
	case v.Value != "":
		f.refuse(at.path(), "variable "+q(v.Name)+" has both value and valueFrom").fix("keep one")
	case s.FieldRef != nil:
		f.podField(at.field("fieldRef"), s.FieldRef, "metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName",
			"spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	case s.ResourceFieldRef != nil:
		f.resourceField(at.field("resourceFieldRef.resource"), s.ResourceFieldRef.Resource)
	case s.ConfigMapKeyRef != nil:
		f.named(at.field("configMapKeyRef.name"), s.ConfigMapKeyRef.Name, "ConfigMap name", subdomainForm)
		f.named(at.field("configMapKeyRef.key"), s.ConfigMapKeyRef.Key, "ConfigMap key", dataKeyForm)
	default:
		f.named(at.field("secretKeyRef.name"), s.SecretKeyRef.Name, "Secret name", subdomainForm)
		f.named(at.field("secretKeyRef.key"), s.SecretKeyRef.Key, "Secret key", dataKeyForm)
	}
}

var dataKeyForm = nameForm{kubename.DataKey, kubename.DataKeyForm}

// podField checks a reference to one of the given fields of the pod, or to one label or annotation.
func (f forecast) podField(at *spot, ref *corev1.ObjectFieldSelector, fields ...string) {
	f.among(at.field("apiVersion"), ref.APIVersion, "version of Pod", "", "v1")
	field, rest, _ := strings.Cut(ref.FieldPath, "['")
	key, closed := strings.CutSuffix(rest, "']")
	switch {
	case slices.Contains(fields, ref.FieldPath):
	case closed && field == "metadata.labels" && kubename.Qualified(key):
	case closed && field == "metadata.annotations" && kubename.AnnotationKey(key):
	case ref.FieldPath == "spec.host" && slices.Contains(fields, "spec.nodeName"): // Its old name still works.
	default:
		f.refuse(at.field("fieldPath").path(), q(ref.FieldPath)+" is not a field that a pod can read here").
			fix("use metadata.labels['KEY'], metadata.annotations['KEY'] or one of %s", strings.Join(fields, ", "))
	}
}

func (f forecast) resourceField(at *spot, name string) {
	list, resource, _ := strings.Cut(name, ".")
	if list != "limits" && list != "requests" || !slices.Contains(containerResources, resource) && !hugePages(corev1.ResourceName(resource)) {
		f.refuse(at.path(), q(name)+" is not a resource that a container can read").
			fix("use limits or requests with cpu, memory, ephemeral-storage or hugepages-SIZE, as in limits.cpu")
	}
}
