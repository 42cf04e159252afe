package tls

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

// Messages name a file by its variable, since a variable's value is never shown.
var tlsFileMissing = check.Rule{
	ID:       "tls-file-missing",
	Severity: finding.Error,
	Summary:  "A certificate or key is on no volume of its container, or on one that cannot hold it. It is an error where the head mounts what a stock container lacks.",
	Applies:  setsUpTLS,
	Check: func(obj *facts.Object, report *check.Reporter) {
		all := peers(obj)
		// The files that the head has on a volume are not in the image.
		onVolume := map[string]bool{}
		for _, name := range fileVariables {
			file := facts.VariableOf(all[0].Container, name).Value
			_, onVolume[file] = facts.MountOver(&all[0].group.Template.Spec, all[0].VolumeMounts, file)
		}
		for _, p := range all {
			if on, _ := p.usesTLS(); on {
				p.checkFiles(report, fileVariables, onVolume)
			}
		}
	},
}

// providedFolders hold files of the image's own, or ones that Kubernetes, KubeRay or a common injector mounts.
var providedFolders = []string{"/etc/ssl", "/etc/pki", "/usr", "/opt", "/home/ray/anaconda3", "/run", "/var/run", "/vault", facts.DefaultTempDir}

// checkFiles reports the first of some variables whose file the peer cannot have.
func (p peer) checkFiles(report *check.Reporter, variables []string, onVolume map[string]bool) {
	for _, name := range variables {
		v := facts.VariableOf(p.Container, name)
		if !v.Known || !path.IsAbs(v.Value) {
			continue
		}
		lacks := func(where string) *check.Finding {
			return p.at(report, "volumeMounts", "the file that %s names is %s, so %s cannot open it and exits", name, where, p)
		}
		m, mounted := facts.MountOver(&p.group.Template.Spec, p.VolumeMounts, v.Value)
		provided := slices.ContainsFunc(providedFolders, func(folder string) bool { return facts.Within(path.Clean(v.Value), folder) })
		switch {
		case !mounted && (onVolume[v.Value] || p.stock && !provided):
			lacks("on no mounted volume").Fix("mount the volume that holds it in this container too").WarnIf(!onVolume[v.Value] || !p.stock || provided)
		case !mounted || m.Volume == nil || m.SubPathExpr != "":
			continue
		case !mayHold(m):
			lacks("not among the files of volume " + check.Quote(m.Name)).Fix("make the variable agree with the mount's path and the volume's items").WarnIf(true)
		case m.Volume.EmptyDir != nil && p.findsEmpty(m.Name):
			lacks("on the emptyDir " + check.Quote(m.Name) + ", which no init container fills").Fix("add an init container that writes it, or mount a Secret").WarnIf(true)
		default:
			continue
		}
		return
	}
}

// mayHold is false where a Secret's or a ConfigMap's volume cannot have the file. Without items, it has no folders.
func mayHold(m facts.Mount) bool {
	var items []corev1.KeyToPath
	switch {
	case m.Volume.Secret != nil:
		items = m.Volume.Secret.Items
	case m.Volume.ConfigMap != nil:
		items = m.Volume.ConfigMap.Items
	default:
		return true
	}
	file := strings.TrimPrefix(m.Inner, "..data/")
	if len(items) == 0 {
		return file != "" && !strings.Contains(file, "/")
	}
	return slices.ContainsFunc(items, func(item corev1.KeyToPath) bool { return path.Clean(item.Path) == file })
}

// findsEmpty reports whether nothing can have written to a volume by the time that the peer needs it. A worker's own
// command comes too late, since KubeRay's init container needs the files first.
func (p peer) findsEmpty(volume string) bool {
	ray := p.group.Ray()
	return !facts.PreparedByOthers(p.group, volume) && (p.isWorker() || len(ray.Command)+len(ray.Args) == 0 && ray.Lifecycle == nil)
}
