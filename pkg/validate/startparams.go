package validate

import (
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/pkg/workload"
)

func unknownOption(c *check) {
	for _, s := range c.rayStarts() {
		for _, p := range s.params {
			switch o, known := rayStartOptions[p.key]; {
			case !known:
				// No release spells an option with underscores, capitals or its dashes.
				respelt := has(rayStartOptions, strings.TrimLeft(strings.ReplaceAll(strings.ToLower(p.key), "_", "-"), "-"))
				c.report(s.ParamPath(p.key), "`ray start` has no option %s, so the container exits", q(p.key)).
					fix("%s", c.meant(p.key, maps.Keys(rayStartOptions), "remove it; see `ray start --help`")).
					doubtIf(!respelt && (c.unsurveyed() || c.ray.Before(rayversion.Since(0)) || strings.ContainsAny(p.key, " =$")))
			case p.key == "no-redirect-output" && c.ray.Before(rayversion.Since(54)):
				c.report(s.ParamPath(p.key), "`ray start` lists this option but fails on it up to Ray 2.52, so the container exits").
					fix("remove it, and set RAY_LOG_TO_STDERR=1").doubtIf(c.ray.Before(rayversion.Since(oldestSurveyed)) || c.ray.AtLeast(rayversion.Since(53)))
			case o.removed && c.ray.AtLeast(rayversion.Since(40)):
				c.report(s.ParamPath(p.key), "%s was removed from `ray start` between Ray 2.39 and 2.52, and the container exits without it", p.key).
					fix("remove it").doubtIf(c.ray.Before(rayversion.Since(52)))
			case o.recent && c.ray.Before(rayversion.Since(40)) || p.key == "labels-file" && c.ray.Before(rayversion.Since(45)):
				c.report(s.ParamPath(p.key), "%s is newer than Ray %s, so the container exits", p.key, c.ray).
					fix("remove it, or use a newer Ray").doubtIf(p.key != "labels-file")
			}
		}
	}
}

func optionValue(c *check) {
	for _, s := range c.rayStarts() {
		for _, p := range s.params {
			if o, known := rayStartOptions[p.key]; known && (p.known || p.bare) {
				if want := o.wants(p); want != "" {
					c.refuseValue(s, p, want)
				}
			}
		}
		// A worker drops its temp-dir, unless that is empty.
		if p, _ := s.param("temp-dir"); p.known && (s.Worker == nil || p.value == "") && !path.IsAbs(p.value) {
			c.refuseValue(s, p, "an absolute path")
		}
	}
}

func (c *check) refuseValue(s start, p param, want string) {
	n := c.report(s.ParamPath(p.key), "%s takes %s, not %s, so `ray start` exits", p.key, want, q(p.written)).fix("write %s", want)
	// Workers run no dashboard, and a text option with no value takes the next option for one.
	_, whole := pythonInt(p.value)
	n.doubtIf(s.Worker != nil && p.key == "dashboard-port" && whole || rayStartOptions[p.key].kind == textOption && p.bare)
	if rayStartOptions[p.key].kind != intOption {
		return
	}
	// A Kubernetes quantity such as 1000m or 2Gi has one meaning, if it is whole.
	if amount, err := quantity.Parse(p.value); err == nil && amount.Sign() > 0 {
		if number := amount.Value(); amount.Cmp(*resource.NewQuantity(number, resource.DecimalSI)) == 0 {
			n.fix("write \"%d\"", number).repair(strconv.FormatInt(number, 10))
		}
	}
}

// booleanWords are what Click and Pydantic take for a boolean, in any case.
var booleanWords = []string{"true", "false", "1", "0", "t", "f", "yes", "no", "y", "n", "on", "off"}

// wants says what the option takes, if that is not what it got.
func (o option) wants(p param) string {
	number, whole := pythonInt(p.value)
	among := func(words ...string) bool { return slices.Contains(words, strings.ToLower(p.value)) }
	switch {
	case o.kind == switchOption && !p.bare:
		return `"true" or "false"`
	case o.kind == intOption && (!whole || number < 0):
		return "a whole number, 0 or more"
	case o.kind == portOption && (!whole || number < 0 || number > math.MaxUint16):
		return "a port number"
	case o.kind == floatOption:
		if _, err := strconv.ParseFloat(p.value, 64); err != nil {
			return "a number"
		}
	case o.kind == boolOption && !among(booleanWords...):
		return `"true" or "false"`
	case o.kind == choiceOption && !among(o.choices...):
		return "one of " + strings.Join(o.choices, ", ")
	case o.kind == jsonOption && p.bare:
		return "a JSON object"
	case o.kind == textOption && p.bare:
		return "a value that KubeRay passes on"
	}
	return ""
}

func headOnlyOption(c *check) {
	for _, s := range c.rayStarts()[1:] {
		for _, p := range s.params {
			if rayStartOptions[p.key].headOnly {
				c.report(s.ParamPath(p.key), "%s is for the head only, so `ray start` fails on these workers", p.key).fix("remove it from the worker group")
			}
		}
	}
}

func isolationOff(c *check) {
	for _, s := range c.rayStarts() {
		for _, p := range s.params {
			if p.key != "cgroup-path" && p.key != "system-reserved-cpu" && p.key != "system-reserved-memory" {
				continue
			}
			_, on := s.param("enable-resource-isolation")
			number, err := strconv.ParseFloat(p.value, 64)
			if unset := p.written == "" || p.key != "cgroup-path" && err == nil && number == 0; !on && !unset && !c.ray.Before(rayversion.Since(oldestSurveyed+1)) {
				c.report(s.ParamPath(p.key), "%s is set without resource isolation, so `ray start` exits", p.key).
					fix(`add enable-resource-isolation: "true", or remove it`).doubtIf(!p.known || c.unsurveyed() || c.ray.Before(rayversion.Since(52)))
			}
		}
	}
}

// The value is left out of the message, since it may be a password.
func optionSplit(c *check) {
	for _, s := range c.rayStarts() {
		for _, p := range s.params {
			if p.broken && rayStartOptions[p.key].kind != jsonOption {
				c.report(s.ParamPath(p.key), "the value goes unquoted into bash, which splits it or cannot parse it, so `ray start` fails").
					fix(`put single quotes inside the string: "'a b'"`).doubtIf(strings.Contains(p.written, "{"))
			}
		}
	}
}

func objectStoreSize(c *check) {
	const smallest, slowAbove = 75 << 20, 10e9
	for _, s := range c.rayStarts() {
		size, ok := s.number("object-store-memory")
		if !ok || size < 0 || s.Ray() == nil {
			continue
		}
		field := s.ParamPath("object-store-memory")
		limit, shm := s.Ray().Resources.Limits[corev1.ResourceMemory], sharedMemory(s.Group)
		switch {
		case size < smallest:
			c.report(field, "the object store is %d bytes, and `ray start` exits below 75 MiB", size).fix("write the size in bytes, at least 78643200")
		case has(s.Params, "plasma-directory"):
		case !limit.IsZero() && limit.CmpInt64(size) < 0:
			c.report(field, "the object store of %d bytes is larger than the memory limit of %s, so `ray start` exits", size, &limit).
				fix("lower it to about a third of the limit, or remove it")
		case !shm.IsZero() && shm.CmpInt64(size) < 0 && size > slowAbove:
			c.report(field, "the object store of %d bytes is larger than the %s of /dev/shm, so `ray start` refuses to fall back to disk", size, &shm).
				fix("enlarge /dev/shm, which KubeRay sizes from the memory limit or request, or lower the store").doubtIf(true)
		}
	}
}

// sharedMemory returns the size of the Ray container's /dev/shm, or zero if it is not known.
func sharedMemory(g workload.Group) resource.Quantity {
	ray := g.Ray()
	mount := slices.IndexFunc(ray.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == "/dev/shm" })
	if mount < 0 {
		return workload.Overlay(ray.Resources.Requests, ray.Resources.Limits)[corev1.ResourceMemory]
	}
	for _, volume := range g.Template.Spec.Volumes {
		if volume.Name == ray.VolumeMounts[mount].Name && volume.EmptyDir != nil && volume.EmptyDir.SizeLimit != nil {
			return *volume.EmptyDir.SizeLimit
		}
	}
	return resource.Quantity{}
}

func phantomGPUs(c *check) {
	for _, s := range c.rayStarts() {
		if declared, _ := s.number("num-gpus"); declared > 0 && s.Ray() != nil && float64(declared) > containerGPUs(s.Group) {
			c.report(s.ParamPath("num-gpus"), "Ray is told of %d GPUs but the container gets %g, so GPU work lands where it cannot run", declared, containerGPUs(s.Group)).
				fix("remove num-gpus, which KubeRay takes from the GPU limit")
		}
	}
}

// A bound-to-loopback dashboard passes the probes, but nothing outside the pod can reach it.
func dashboardUnreachable(c *check) {
	head := c.rayStarts()[0]
	if c.dashboardOff() {
		c.report(head.ParamPath("include-dashboard"), "without the dashboard there is no API for jobs, Serve or KubeRay's probes").fix("remove include-dashboard")
	}
	// A second container may be a proxy in front of the dashboard.
	if p, _ := head.param("dashboard-host"); loopback(p.value) && len(head.Template.Spec.Containers) == 1 {
		c.report(head.ParamPath("dashboard-host"), "the dashboard listens only on %s, so neither KubeRay nor a submitter can reach it", q(p.value)).
			fix("remove dashboard-host, which KubeRay sets to 0.0.0.0")
	}
}

func (c *check) dashboardOff() bool {
	p, _ := c.rayStarts()[0].param("include-dashboard")
	return slices.Contains([]string{"false", "0", "f", "no", "n", "off"}, strings.ToLower(p.value))
}

func loopback(host string) bool {
	return host == "localhost" || host == "::1" || strings.HasPrefix(host, "127.")
}
