package validate

import (
	"path"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func (f forecast) volumes(spec spot) {
	var names repeats[string]
	for i := range f.pod.Spec.Volumes {
		v, at := &f.pod.Spec.Volumes[i], spec.item("volumes", i)
		if f.named(at.field("name"), v.Name, "volume name", dnsLabelForm) && names.again(v.Name) {
			f.refuse(at.field("name").path(), "two volumes are named "+q(v.Name)).fix("rename or remove one")
		}
		if countSources(&v.VolumeSource) > 1 {
			f.refuse(at.path(), "volume "+q(v.Name)+" has more than one source").fix("keep one, or start another volume with `- name:`")
			continue
		}
		f.storageSource(at, &v.VolumeSource)
		f.fileSource(at, &v.VolumeSource)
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

func (f forecast) storageSource(at *spot, s *corev1.VolumeSource) {
	switch {
	case s.EmptyDir != nil && s.EmptyDir.SizeLimit != nil && s.EmptyDir.SizeLimit.Sign() < 0:
		f.refuse(at.field("emptyDir.sizeLimit").path(), "the size limit is negative").fix("use a positive size")
	case s.PersistentVolumeClaim != nil:
		f.need(at.field("persistentVolumeClaim.claimName"), s.PersistentVolumeClaim.ClaimName, "the claim's name")
	case s.CSI != nil:
		f.named(at.field("csi.driver"), strings.ToLower(s.CSI.Driver), "CSI driver name", subdomainForm)
	case s.HostPath != nil:
		if f.need(at.field("hostPath.path"), s.HostPath.Path, "the host path"); climbs(s.HostPath.Path) {
			f.refuse(at.field("hostPath.path").path(), q(s.HostPath.Path)+` contains ".."`).fix("write the path in full")
		}
		if s.HostPath.Type != nil {
			f.among(at.field("hostPath.type"), string(*s.HostPath.Type), "hostPath type",
				"", "DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice")
		}
	case s.NFS != nil:
		if f.need(at.field("nfs.server"), s.NFS.Server, "the NFS server"); !path.IsAbs(s.NFS.Path) {
			f.refuse(at.field("nfs.path").path(), "the NFS path "+q(s.NFS.Path)+" is not absolute").fix(`start it with "/"`)
		}
	case s.Ephemeral != nil:
		f.claimTemplate(at.field("ephemeral.volumeClaimTemplate"), s.Ephemeral.VolumeClaimTemplate)
	}
}

func (f forecast) claimTemplate(at *spot, claim *corev1.PersistentVolumeClaimTemplate) {
	if claim == nil {
		f.need(at, "", "the claim's template")
		return
	}
	if len(claim.Spec.AccessModes) == 0 {
		f.refuse(at.field("spec.accessModes").path(), "the claim has no access mode").fix("add one, such as ReadWriteOnce")
	}
	for i, mode := range claim.Spec.AccessModes {
		f.among(at.item("spec.accessModes", i), string(mode), "access mode", "ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")
	}
	if size := claim.Spec.Resources.Requests[corev1.ResourceStorage]; size.Sign() <= 0 {
		f.refuse(at.field("spec.resources.requests.storage").path(), "the claim asks for no storage").fix("request a size, such as 10Gi")
	}
}

// fileSource checks the sources that turn API objects into files.
func (f forecast) fileSource(at *spot, s *corev1.VolumeSource) {
	switch {
	case s.ConfigMap != nil:
		f.need(at.field("configMap.name"), s.ConfigMap.Name, "the ConfigMap's name")
		f.fileMode(at.field("configMap.defaultMode"), s.ConfigMap.DefaultMode)
		f.keyFiles(at.field("configMap"), s.ConfigMap.Items)
	case s.Secret != nil:
		f.need(at.field("secret.secretName"), s.Secret.SecretName, "the Secret's name")
		f.fileMode(at.field("secret.defaultMode"), s.Secret.DefaultMode)
		f.keyFiles(at.field("secret"), s.Secret.Items)
	case s.DownwardAPI != nil:
		f.fileMode(at.field("downwardAPI.defaultMode"), s.DownwardAPI.DefaultMode)
		f.downwardFiles(at.field("downwardAPI"), s.DownwardAPI.Items)
	case s.Projected != nil:
		f.fileMode(at.field("projected.defaultMode"), s.Projected.DefaultMode)
		for i := range s.Projected.Sources {
			f.projection(at.item("projected.sources", i), &s.Projected.Sources[i])
		}
	}
}

func (f forecast) projection(at *spot, p *corev1.VolumeProjection) {
	const shortestToken, longestToken = 600, 1 << 32
	switch token := p.ServiceAccountToken; {
	case howManySet(p.ConfigMap != nil, p.Secret != nil, p.DownwardAPI != nil, token != nil) > 1:
		f.refuse(at.path(), "the projection has more than one source").fix("give each source its own list item")
	case p.ConfigMap != nil:
		f.need(at.field("configMap.name"), p.ConfigMap.Name, "the ConfigMap's name")
		f.keyFiles(at.field("configMap"), p.ConfigMap.Items)
	case p.Secret != nil:
		f.need(at.field("secret.name"), p.Secret.Name, "the Secret's name")
		f.keyFiles(at.field("secret"), p.Secret.Items)
	case p.DownwardAPI != nil:
		f.downwardFiles(at.field("downwardAPI"), p.DownwardAPI.Items)
	case token != nil:
		f.volumeFile(at.field("serviceAccountToken"), token.Path, nil)
		if token.ExpirationSeconds != nil {
			f.between(at.field("serviceAccountToken.expirationSeconds"), *token.ExpirationSeconds, "the token's lifetime", shortestToken, longestToken)
		}
	}
}

func (f forecast) keyFiles(source *spot, items []corev1.KeyToPath) {
	for i, item := range items {
		at := source.item("items", i)
		f.need(at.field("key"), item.Key, "the item's key")
		f.volumeFile(at, item.Path, item.Mode)
	}
}

func (f forecast) downwardFiles(source *spot, items []corev1.DownwardAPIVolumeFile) {
	for i, item := range items {
		at := source.item("items", i)
		f.volumeFile(at, item.Path, item.Mode)
		switch {
		case (item.FieldRef == nil) == (item.ResourceFieldRef == nil):
			f.refuse(at.path(), "the item does not have exactly one source").fix("give it either fieldRef or resourceFieldRef")
		case item.FieldRef != nil:
			f.podField(at.field("fieldRef"), item.FieldRef, "metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations")
		default:
			f.need(at.field("resourceFieldRef.containerName"), item.ResourceFieldRef.ContainerName, "the container's name")
			f.resourceField(at.field("resourceFieldRef.resource"), item.ResourceFieldRef.Resource)
		}
	}
}

func (f forecast) volumeFile(at *spot, name string, mode *int32) {
	f.need(at.field("path"), name, "the file's path")
	if strings.HasPrefix(name, "..") {
		f.refuse(at.field("path").path(), q(name)+` starts with ".."`).fix("use a plain relative path")
	} else {
		f.innerPath(at.field("path"), name)
	}
	f.fileMode(at.field("mode"), mode)
}

func (f forecast) fileMode(at *spot, mode *int32) {
	if mode != nil && (*mode < 0 || *mode > 0o777) {
		f.refuse(at.path(), "the file mode is outside 0 to 0777").fix("write an octal mode with its leading zero, such as 0755; %d is read as decimal", *mode)
	}
}
