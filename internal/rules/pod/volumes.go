package pod

import (
	"path"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/fieldcheck"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/pkg/finding"
)

var podVolumeInvalid = check.Rule{
	ID:       "pod-volume-invalid",
	Severity: finding.Error,
	Summary:  "A volume has an invalid name, several sources or an incomplete one.",
	Check:    forEachPod(podCheck.volumes),
}

func (c podCheck) volumes(spec fieldpath.Path) {
	names := fieldcheck.Seen[string]{}
	for i := range c.pod.Spec.Volumes {
		v, at := &c.pod.Spec.Volumes[i], spec.Item("volumes", i)
		if c.Name(at.Child("name"), v.Name, "volume name", fieldcheck.DNSLabel) && names.Again(v.Name) {
			c.Invalid(at.Child("name").Field(), "two volumes are named "+check.Quote(v.Name)).Fix("rename or remove one")
		}
		if countSources(&v.VolumeSource) > 1 {
			c.Invalid(at.Field(), "volume "+check.Quote(v.Name)+" has more than one source").Fix("keep one, or start another volume with `- name:`")
			continue
		}
		c.storageSource(at, &v.VolumeSource)
		c.fileSource(at, &v.VolumeSource)
	}
}

// countSources leaves out image, which an API server without that feature drops. A volume with no source is an emptyDir.
func countSources(source *corev1.VolumeSource) int {
	count, fields := -howManySet(source.Image != nil), reflect.ValueOf(source).Elem()
	for i := range fields.NumField() {
		if !fields.Field(i).IsZero() {
			count++
		}
	}
	return count
}

func (c podCheck) storageSource(at *fieldpath.Path, s *corev1.VolumeSource) {
	switch {
	case s.EmptyDir != nil && s.EmptyDir.SizeLimit != nil && s.EmptyDir.SizeLimit.Sign() < 0:
		c.Invalid(at.Child("emptyDir.sizeLimit").Field(), "the size limit is negative").Fix("use a positive size")
	case s.PersistentVolumeClaim != nil:
		c.Required(at.Child("persistentVolumeClaim.claimName"), s.PersistentVolumeClaim.ClaimName, "the claim's name")
	case s.CSI != nil:
		c.Name(at.Child("csi.driver"), strings.ToLower(s.CSI.Driver), "CSI driver name", fieldcheck.Subdomain)
	case s.HostPath != nil:
		if c.Required(at.Child("hostPath.path"), s.HostPath.Path, "the host path"); climbs(s.HostPath.Path) {
			c.Invalid(at.Child("hostPath.path").Field(), check.Quote(s.HostPath.Path)+` contains ".."`).Fix("write the path in full")
		}
		if s.HostPath.Type != nil {
			c.OneOf(at.Child("hostPath.type"), string(*s.HostPath.Type), "hostPath type",
				"", "DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice")
		}
	case s.NFS != nil:
		if c.Required(at.Child("nfs.server"), s.NFS.Server, "the NFS server"); !path.IsAbs(s.NFS.Path) {
			c.Invalid(at.Child("nfs.path").Field(), "the NFS path "+check.Quote(s.NFS.Path)+" is not absolute").Fix(`start it with "/"`)
		}
	case s.Ephemeral != nil:
		c.claimTemplate(at.Child("ephemeral.volumeClaimTemplate"), s.Ephemeral.VolumeClaimTemplate)
	}
}

func (c podCheck) claimTemplate(at *fieldpath.Path, claim *corev1.PersistentVolumeClaimTemplate) {
	if claim == nil {
		c.Required(at, "", "the claim's template")
		return
	}
	if len(claim.Spec.AccessModes) == 0 {
		c.Invalid(at.Child("spec.accessModes").Field(), "the claim has no access mode").Fix("add one, such as ReadWriteOnce")
	}
	for i, mode := range claim.Spec.AccessModes {
		c.OneOf(at.Item("spec.accessModes", i), string(mode), "access mode", "ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")
	}
	if size := claim.Spec.Resources.Requests[corev1.ResourceStorage]; size.Sign() <= 0 {
		c.Invalid(at.Child("spec.resources.requests.storage").Field(), "the claim asks for no storage").Fix("request a size, such as 10Gi")
	}
}

// fileSource checks the sources that turn API objects into files.
func (c podCheck) fileSource(at *fieldpath.Path, s *corev1.VolumeSource) {
	switch {
	case s.ConfigMap != nil:
		c.Required(at.Child("configMap.name"), s.ConfigMap.Name, "the ConfigMap's name")
		c.fileMode(at.Child("configMap.defaultMode"), s.ConfigMap.DefaultMode)
		c.keyFiles(at.Child("configMap"), s.ConfigMap.Items)
	case s.Secret != nil:
		c.Required(at.Child("secret.secretName"), s.Secret.SecretName, "the Secret's name")
		c.fileMode(at.Child("secret.defaultMode"), s.Secret.DefaultMode)
		c.keyFiles(at.Child("secret"), s.Secret.Items)
	case s.DownwardAPI != nil:
		c.fileMode(at.Child("downwardAPI.defaultMode"), s.DownwardAPI.DefaultMode)
		c.downwardFiles(at.Child("downwardAPI"), s.DownwardAPI.Items)
	case s.Projected != nil:
		c.fileMode(at.Child("projected.defaultMode"), s.Projected.DefaultMode)
		for i := range s.Projected.Sources {
			c.projection(at.Item("projected.sources", i), &s.Projected.Sources[i])
		}
	}
}

func (c podCheck) projection(at *fieldpath.Path, p *corev1.VolumeProjection) {
	const shortestToken, longestToken = 600, 1 << 32
	switch token := p.ServiceAccountToken; {
	case howManySet(p.ConfigMap != nil, p.Secret != nil, p.DownwardAPI != nil, token != nil) > 1:
		c.Invalid(at.Field(), "the projection has more than one source").Fix("give each source its own list item")
	case p.ConfigMap != nil:
		c.Required(at.Child("configMap.name"), p.ConfigMap.Name, "the ConfigMap's name")
		c.keyFiles(at.Child("configMap"), p.ConfigMap.Items)
	case p.Secret != nil:
		c.Required(at.Child("secret.name"), p.Secret.Name, "the Secret's name")
		c.keyFiles(at.Child("secret"), p.Secret.Items)
	case p.DownwardAPI != nil:
		c.downwardFiles(at.Child("downwardAPI"), p.DownwardAPI.Items)
	case token != nil:
		c.volumeFile(at.Child("serviceAccountToken"), token.Path, nil)
		if token.ExpirationSeconds != nil {
			c.InRange(at.Child("serviceAccountToken.expirationSeconds"), *token.ExpirationSeconds, "the token's lifetime", shortestToken, longestToken)
		}
	}
}

func (c podCheck) keyFiles(source *fieldpath.Path, items []corev1.KeyToPath) {
	for i, item := range items {
		at := source.Item("items", i)
		c.Required(at.Child("key"), item.Key, "the item's key")
		c.volumeFile(at, item.Path, item.Mode)
	}
}

func (c podCheck) downwardFiles(source *fieldpath.Path, items []corev1.DownwardAPIVolumeFile) {
	for i, item := range items {
		at := source.Item("items", i)
		c.volumeFile(at, item.Path, item.Mode)
		switch {
		case (item.FieldRef == nil) == (item.ResourceFieldRef == nil):
			c.Invalid(at.Field(), "the item does not have exactly one source").Fix("give it either fieldRef or resourceFieldRef")
		case item.FieldRef != nil:
			c.podField(at.Child("fieldRef"), item.FieldRef, "metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations")
		default:
			c.Required(at.Child("resourceFieldRef.containerName"), item.ResourceFieldRef.ContainerName, "the container's name")
			c.resourceField(at.Child("resourceFieldRef.resource"), item.ResourceFieldRef.Resource)
		}
	}
}

func (c podCheck) volumeFile(at *fieldpath.Path, name string, mode *int32) {
	c.Required(at.Child("path"), name, "the file's path")
	if strings.HasPrefix(name, "..") {
		c.Invalid(at.Child("path").Field(), check.Quote(name)+` starts with ".."`).Fix("use a plain relative path")
	} else {
		c.innerPath(at.Child("path"), name)
	}
	c.fileMode(at.Child("mode"), mode)
}

func (c podCheck) fileMode(at *fieldpath.Path, mode *int32) {
	if mode != nil && (*mode < 0 || *mode > 0o777) {
		c.Invalid(at.Field(), "the file mode is outside 0 to 0777").Fix("write an octal mode with its leading zero, such as 0755; %d is read as decimal", *mode)
	}
}
