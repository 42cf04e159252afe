package validate

import (
	"path"
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/pkg/workload"
)

var imagesWithoutRay = []string{
	"alpine", "busybox", "cloud-sql-proxy", "curl", "envoy", "fluent-bit", "fluentd", "kube-rbac-proxy", "kubectl", "nginx", "oauth-proxy",
	"oauth2-proxy", "promtail", "proxyv2", "redis",
}

// holdsNoRay reports whether an image is a well-known one of another product.
func (c *check) holdsNoRay(ref string) bool {
	return slices.Contains(imagesWithoutRay, path.Base(c.image(ref).Name))
}

// KubeRay takes the first container to be Ray, whatever it is called.
func sidecarFirst(c *check) {
	looksLikeRay := func(container corev1.Container) bool {
		image := c.image(container.Image)
		return image.Ray.Known() || strings.Contains(path.Base(image.Name), "ray")
	}
	namedLikeRay := func(container corev1.Container) bool {
		return container.Name == "ray-head" || container.Name == "ray-worker" || container.Name == "ray"
	}
	for _, g := range c.Groups() {
		if g.Ray() == nil || looksLikeRay(*g.Ray()) {
			continue
		}
		first, others := *g.Ray(), g.Template.Spec.Containers[1:]
		outranked := !strings.Contains(first.Name, "ray") && (slices.ContainsFunc(others, looksLikeRay) || slices.ContainsFunc(others, namedLikeRay))
		if outranked || c.holdsNoRay(first.Image) {
			c.report(g.Path.Child("template.spec.containers[0]"), "KubeRay runs `ray start` in the first container, and %s does not look like Ray", q(first.Image)).
				fix("put the Ray container first")
		}
	}
}

// No threshold is documented. These lie below every size in KubeRay's own samples.
func smallMemory(c *check) {
	for _, g := range c.Groups() {
		if g.Ray() == nil {
			continue
		}
		least, advice := int64(1e9), "give the head 2Gi or more"
		if g.Worker != nil {
			least, advice = 200e6, "give a worker 1Gi or more"
		}
		if limit := g.Ray().Resources.Limits[corev1.ResourceMemory]; limit.Sign() > 0 && limit.CmpInt64(least) < 0 {
			c.report(g.RayPath("resources.limits.memory"), "Ray's own processes may outgrow %s, so %s is killed as it starts", &limit, describe(g)).fix("%s", advice)
		}
	}
}

func noMemoryLimit(c *check) {
	for _, g := range c.Groups() {
		if g.Ray() != nil && !has(g.Ray().Resources.Limits, corev1.ResourceMemory) {
			c.report(g.RayPath("resources"), "%s has no memory limit, so Ray sizes itself for the whole node", describe(g)).fix("set a memory limit equal to the request")
		}
	}
}

func commandPath(g workload.Group) finding.Path {
	if len(g.Ray().Args) > 0 {
		return g.RayPath("args")
	}
	return g.RayPath("command")
}

// KubeRay runs `COMMAND && ray start …`, unless it leaves the command alone.
func commandSyntax(c *check) {
	for _, s := range c.rayStarts() {
		if s.overwritten || s.command == "" {
			continue
		}
		if c.mayParse(s.command) && shell.Fault(s.command+" && ray start") != "" {
			c.report(commandPath(s.Group), "KubeRay joins the command and its args with spaces and adds `&& ray start`, and bash cannot parse the result").
				fix("write one line of shell that does not end in ';', '&' or a line break").doubtIf(strings.Contains(s.command, utils.KUBERAY_GEN_RAY_START_CMD))
		}
	}
}

func blocks(command string) bool {
	return slices.ContainsFunc([]string{"sleep inf", "tail -f", "while true", "while :"}, func(sign string) bool { return strings.Contains(command, sign) })
}

func customCommand(c *check) {
	for _, s := range c.rayStarts() {
		if s.Ray() == nil || s.command == "" && !s.overwritten || !c.mayParse(s.command) {
			continue
		}
		if fault, fix := commandFault(s); fault != "" {
			c.report(commandPath(s.Group), "%s", fault).fix("%s", fix)
		}
	}
}

func commandFault(s start) (fault, fix string) {
	_, options, own := strings.Cut(s.command, "ray start")
	switch generated := strings.Contains(s.command, utils.KUBERAY_GEN_RAY_START_CMD); {
	case generated && !s.overwritten:
		return "KubeRay appends its own `ray start` and joins the arguments without their quotes, since the overwrite annotation is missing",
			`annotate the object with ` + utils.RayOverwriteContainerCmdAnnotationKey + `: "true"`
	case generated:
	case own && !strings.Contains(options, "--block") && !strings.ContainsAny(strings.TrimSpace(options), ";&\n$"):
		return "`ray start` returns at once without --block, so the container exits", "add --block"
	case own && s.Worker == nil && !strings.Contains(options, "--head") && !strings.Contains(options, "$"):
		return "the head's `ray start` lacks --head, so no cluster starts", "add --head"
	case own && len(s.Params) > 0:
		return "the command starts Ray by itself, so rayStartParams has no effect", `run eval "$` + utils.KUBERAY_GEN_RAY_START_CMD + `", or empty rayStartParams`
	case own:
	case s.overwritten && (s.command == "" || blocks(s.command)):
		return "the command is left as it is, and does not start Ray", `run eval "$` + utils.KUBERAY_GEN_RAY_START_CMD + `"`
	case s.overwritten:
	case blocks(s.command) && !strings.Contains(s.command, "& "):
		return "KubeRay runs `ray start` after this command, which never ends", "remove the command"
	case losesQuotes(slices.Concat(s.Ray().Command, s.Ray().Args)):
		return "KubeRay joins the command and its args without quotes, so `-c` gets only the first word of the script", "drop the shell and its -c: KubeRay runs the rest in bash"
	}
	return "", ""
}

// losesQuotes reports whether the words are a shell, -c and a script whose first command has arguments.
func losesQuotes(words []string) bool {
	script := words[len(words)-1]
	return len(words) >= 3 && strings.HasSuffix(words[0], "sh") && strings.HasPrefix(words[1], "-") && strings.Contains(words[1], "c") &&
		len(shell.Split(strings.TrimSpace(script)).Words) > 1
}

// Ray keeps its sockets and logs under /tmp/ray.
func readOnlyRoot(c *check) {
	for _, s := range c.rayStarts() {
		ray := s.Ray()
		if ray == nil || ray.SecurityContext == nil || !ptr.Deref(ray.SecurityContext.ReadOnlyRootFilesystem, false) {
			continue
		}
		// KubeRay mounts the folder itself where a sidecar of its own reads the logs.
		mounted := s.Worker == nil && c.Cluster.Autoscaling() || c.Cluster.HistoryServerOptions != nil ||
			slices.ContainsFunc(ray.VolumeMounts, func(m corev1.VolumeMount) bool {
				return slices.Contains([]string{"/tmp", "/tmp/ray"}, path.Clean(m.MountPath))
			})
		moved, _ := s.Env("RAY_TMPDIR")
		if !mounted && moved == nil && s.mode != unused && !has(c.Cluster.Head().Params, "temp-dir") {
			c.report(s.RayPath("securityContext.readOnlyRootFilesystem"), "Ray cannot write to /tmp/ray, so it exits as it starts").fix("mount an emptyDir at /tmp")
		}
	}
}

// Unless rayVersion is 2.53 or later, KubeRay's probes run wget in the container.
func probesWithoutWget(c *check) {
	if rayversion.Parse(c.Cluster.RayVersion).AtLeast(rayversion.Since(53)) {
		return
	}
	for _, g := range c.Groups() {
		if strings.Contains(c.image(g.Image()).Tag, "slim") && (g.Ray().LivenessProbe == nil || g.Ray().ReadinessProbe == nil) {
			c.report(g.RayPath("image"), "KubeRay's probes need wget, which a slim image may lack, and then the pods never turn ready").
				fix("run Ray 2.53 or later and say so in rayVersion, install wget, or write your own probes")
		}
	}
}
