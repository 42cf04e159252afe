package schema

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/finding"
)

// implicitFields returns the fields that every object has, whatever its CRD says of them.
func implicitFields() map[string]props {
	text, flag, integer := props{Type: typeString}, props{Type: typeBoolean}, props{Type: typeInteger}
	moment := props{Type: typeString, Format: "date-time"}
	name := props{Type: typeString, MinLength: new(int64(1))}
	// ObjectMeta is decoded by Go, for which a null among strings is an empty string.
	texts := props{Type: typeObject, AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Schema: &props{Type: typeString, Nullable: true}}}
	listOf := func(item props) props {
		return props{Type: typeArray, Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &item}}
	}
	return map[string]props{"apiVersion": text, "kind": text, "metadata": {Type: typeObject, Properties: map[string]props{
		"name": text, "generateName": text, "namespace": text, "selfLink": text, "uid": text, "resourceVersion": text,
		"generation": integer, "creationTimestamp": moment, "deletionTimestamp": moment, "deletionGracePeriodSeconds": integer,
		"labels": texts, "annotations": texts, "finalizers": listOf(text),
		"ownerReferences": listOf(props{Type: typeObject, Required: []string{"apiVersion", "kind", "name", "uid"}, Properties: map[string]props{
			"apiVersion": name, "kind": name, "name": name, "uid": name, "controller": flag, "blockOwnerDeletion": flag,
		}}),
		"managedFields": listOf(props{Type: typeObject, Nullable: true, Properties: map[string]props{
			"manager": text, "operation": text, "apiVersion": text, "time": moment, "fieldsType": text, "subresource": text,
			"fieldsV1": {XPreserveUnknownFields: new(true)},
		}}),
	}}}
}

// metadata checks what the API server asks of any object's metadata. Mistyped values have been reported.
func (w *walker) metadata(object map[string]any) {
	meta, _ := object["metadata"].(map[string]any)
	w.names(meta)
	labels, _ := meta["labels"].(map[string]any)
	for key, value := range labels {
		if text, _ := value.(string); !kubename.Qualified(key) {
			w.invalid(finding.Path("metadata.labels").Key(key), key, "label key", kubename.QualifiedForm)
		} else if !kubename.LabelValue(text) {
			w.invalid(finding.Path("metadata.labels").Key(key), text, "label value", kubename.LabelValueForm)
		}
	}
	annotations, _ := meta["annotations"].(map[string]any)
	w.annotations(annotations)
	finalizers, _ := meta["finalizers"].([]any)
	w.finalizers(finalizers)
	owners, _ := meta["ownerReferences"].([]any)
	w.owners(owners)
}

func (w *walker) invalid(field finding.Path, value, what, form string) {
	w.reportAt(field, check.InvalidMetadata, finding.Quote(value)+" is not a valid "+what+refused, "use "+form)
}

func (w *walker) names(meta map[string]any) {
	name, _ := meta["name"].(string)
	prefix, _ := meta["generateName"].(string)
	if name != "" && !kubename.Subdomain(name) {
		w.invalid("metadata.name", name, "name", kubename.SubdomainForm)
	}
	if prefix != "" && !validPrefix(prefix, name == "") {
		w.invalid("metadata.generateName", prefix, "start of a name", kubename.SubdomainForm)
	}
	if namespace, _ := meta["namespace"].(string); namespace != "" && !kubename.DNSLabel(namespace) {
		w.invalid("metadata.namespace", namespace, "namespace", kubename.DNSLabelForm)
	}
	if name == "" && prefix == "" && !w.mistyped("metadata", "metadata.name", "metadata.generateName") {
		w.reportAt("metadata.name", check.MissingField, "the object has no name, so the API server refuses it", "add metadata.name or metadata.generateName")
	}
}

// validPrefix also checks the name that is made from the prefix, if one is: its start and five random characters.
func validPrefix(prefix string, used bool) bool {
	const kept = 58
	return len(apivalidation.NameIsDNSSubdomain(prefix, true)) == 0 && (!used || kubename.Subdomain(prefix[:min(kept, len(prefix))]+"xxxxx"))
}

func (w *walker) mistyped(fields ...finding.Path) bool {
	return slices.ContainsFunc(w.faults, func(f fault) bool { return f.Rule == check.WrongType && slices.Contains(fields, f.Field) })
}

func (w *walker) annotations(annotations map[string]any) {
	size := 0
	for key, value := range annotations {
		text, _ := value.(string)
		size += len(key) + len(text)
		if !kubename.AnnotationKey(key) {
			w.invalid(finding.Path("metadata.annotations").Key(key), key, "annotation key", kubename.QualifiedForm)
		}
	}
	if size > apivalidation.TotalAnnotationSizeLimitB {
		w.reportAt("metadata.annotations", check.InvalidMetadata, "the annotations hold more than 256 KiB"+refused, "move large values to a ConfigMap")
	}
}

func (w *walker) finalizers(finalizers []any) {
	const path finding.Path = "metadata.finalizers"
	for i, item := range finalizers {
		if name, ok := item.(string); ok && !kubename.Qualified(name) {
			w.invalid(path.Index(i), name, "finalizer", kubename.QualifiedForm)
		}
	}
	if slices.Contains(finalizers, any(metav1.FinalizerOrphanDependents)) && slices.Contains(finalizers, any(metav1.FinalizerDeleteDependents)) {
		w.reportAt(path, check.InvalidMetadata, "orphan and foregroundDeletion contradict each other"+refused, "keep one of them")
	}
}

func (w *walker) owners(owners []any) {
	const path finding.Path = "metadata.ownerReferences"
	controller := ""
	for i, item := range owners {
		owner, _ := item.(map[string]any)
		if version, _ := owner["apiVersion"].(string); strings.Count(version, "/") > 1 || strings.HasSuffix(version, "/") {
			w.invalid(path.Index(i).Child("apiVersion"), version, "API version", "a group and a version, such as ray.io/v1")
		}
		if isController, _ := owner["controller"].(bool); !isController {
			continue
		}
		// The API server merges repeats of one reference.
		uid, _ := owner["uid"].(string)
		if controller != "" && controller != uid {
			w.reportAt(path.Index(i).Child("controller"), check.InvalidMetadata, "an earlier owner is the controller already"+refused, "keep one controller")
		}
		controller = uid
	}
}
