package gcsft

import (
	"math"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

func faultTolerant(obj *facts.Object) bool {
	return obj.OwnsCluster() && obj.Cluster.Head().Ray() != nil && utils.IsGCSFaultToleranceEnabled(obj.Cluster.RayClusterSpec, obj.Passed.Annotations)
}

// Ray splits the address by itself (get_address in ray/_private/services.py). It may hold a password, so it is never shown.
var gcsftRedisAddress = check.Rule{
	ID:       "gcsft-redis-address",
	Severity: finding.Error,
	Summary:  "The Redis address must be HOST:PORT, with redis:// or rediss:// before it at most. One on the head's own loopback is a warning.",
	Applies:  faultTolerant,
	Check: func(obj *facts.Object, report *check.Reporter) {
		address, field := obj.RedisAddress()
		if address == "" {
			return
		}
		head := obj.Starts()[0]
		if fault, fix := addressFault(address); fault != "" {
			report.At(field, "the Redis address %s, so the head exits as it starts", fault).Fix("%s", fix).WarnIf(obj.RayIsNewer() || head.Command != "")
		} else if pod := &head.Template.Spec; facts.Loopback(obj.RedisHost()) && len(pod.Containers)+len(pod.InitContainers) == 1 && !pod.HostNetwork && head.Command == "" {
			report.At(field, "the Redis address is the head's own loopback, where no Redis runs, so the head never starts").Fix("name the Service of your Redis").WarnIf(true)
		}
	},
}

func addressFault(address string) (fault, fix string) {
	const form = "write it as HOST:PORT, or as rediss://HOST:PORT for TLS"
	if scheme, rest, found := strings.Cut(address, "://"); found {
		if address = rest; scheme != "redis" && scheme != "rediss" {
			return "has a scheme other than redis and rediss", form
		}
	}
	colon := strings.LastIndexByte(address, ':')
	switch port, number := facts.PythonInt(address[colon+1:]); {
	case strings.Contains(address, "@"):
		return "holds a user or a password, which Ray takes for a part of the host's name", "move them to gcsFaultToleranceOptions.redisUsername and redisPassword"
	case colon < 0:
		return "has no port", form
	case !number || port <= 0 || port > math.MaxUint16:
		return "does not end in a port number", form + ", without a database or a path"
	}
	return "", ""
}

// Ray takes the password only from --redis-password, and KubeRay's clean-up Job only from REDIS_PASSWORD.
// gcsFaultToleranceOptions sets both. With the annotation, KubeRay copies the option's text into a missing variable.
var gcsftRedisPassword = check.Rule{
	ID:       "gcsft-redis-password",
	Severity: finding.Warning,
	Summary:  "The Redis password does not reach Ray, or KubeRay's Job that cleans up Redis. A credential with both value and valueFrom is an error.",
	Applies:  faultTolerant,
	Check: func(obj *facts.Object, report *check.Reporter) {
		head := obj.Starts()[0]
		if options := obj.Cluster.GcsFaultToleranceOptions; options != nil {
			checkCredential(obj, report, "redisUsername", "redis-username", options.RedisUsername)
			checkCredential(obj, report, "redisPassword", "redis-password", options.RedisPassword)
			return
		}
		const key, fix = "redis-password", "replace the annotation with gcsFaultToleranceOptions, and give it redisPassword"
		variable := facts.VariableOf(head.Ray(), utils.REDIS_PASSWORD)
		switch option, passed := head.Option(key); {
		case head.Mode != facts.ThroughShell:
		case !passed && variable.Set() && (variable.Value != "" || !variable.Known):
			report.At(head.RayPath("env").Index(variable.Index), "Ray does not read REDIS_PASSWORD and rayStartParams has no %s, so the head connects to Redis without a password", key).Fix(fix)
		case !passed:
		case !variable.Set() && (option.Written == "$REDIS_PASSWORD" || option.Written == "${REDIS_PASSWORD}"):
			report.At(head.ParamPath(key), "env has no REDIS_PASSWORD, so KubeRay sets it to this option's own text, over any envFrom, and Ray sends that as the password").Fix(fix)
		case !variable.Set() && !option.Known && !option.Broken && strings.Contains(option.Written, "$") && !strings.Contains(option.Written, "$("):
			report.At(head.ParamPath(key), "the Job that cleans up Redis gets this option's text unexpanded as its password, so the cluster's keys stay in Redis").Fix(fix)
		case variable.Set() && variable.Known && option.Known && option.Value != variable.Value:
			report.At(head.ParamPath(key), "Ray uses this password and the Job that cleans up Redis uses another, from REDIS_PASSWORD, so one of them is refused").Fix(fix)
		}
	},
}

// checkCredential follows a credential into the head's env, and from there, unquoted, into the line for `ray start`.
func checkCredential(obj *facts.Object, report *check.Reporter, name, option string, credential *rayv1.RedisCredential) {
	if credential == nil {
		return
	}
	field := obj.Cluster.Path.Child("gcsFaultToleranceOptions").Child(name)
	switch head := obj.Starts()[0]; {
	case credential.Value != "" && credential.ValueFrom != nil:
		report.At(field, "%s has both value and valueFrom, so the head's pod is refused", name).Fix("keep one").DenyIf(true)
	case head.Mode == facts.ThroughShell && len(strings.Fields(credential.Value)) > 1:
		report.At(field.Child("value"), "KubeRay passes %s to bash without quotes, which splits it at its white space, so `ray start` exits", name).Fix("use one without white space")
	case head.Mode == facts.ThroughVariable:
		report.At(head.CommandPath(), "the command runs KubeRay's line without eval, so Ray gets a variable's name in the place of %s", name).
			Fix(`run eval "$%s"`, utils.KUBERAY_GEN_RAY_START_CMD)
	case head.Mode == facts.ParamsUnused && strings.Contains(head.Command, "ray start") && !strings.Contains(head.Command, option):
		report.At(head.CommandPath(), "the command starts Ray by itself without --%s, so %s has no effect", option, name).
			Fix(`add the option, or run eval "$%s"`, utils.KUBERAY_GEN_RAY_START_CMD)
	}
}

// A raylet exits once it has been without the GCS for this long. KubeRay gives workers 600 seconds, and Ray's default is 60.
var gcsftWorkerTimeout = check.Rule{
	ID:       "gcsft-worker-timeout",
	Severity: finding.Warning,
	Summary:  "Workers must wait longer for the GCS than the head does, or they exit before a new head is up.",
	Applies:  faultTolerant,
	Check: func(obj *facts.Object, report *check.Reporter) {
		const name = utils.RAY_GCS_RPC_SERVER_RECONNECT_TIMEOUT_S
		ofHead, known := int64(60), true
		if v := facts.VariableOf(obj.Cluster.Head().Ray(), name); v.Set() {
			ofHead, known = facts.PythonInt(v.Value)
		}
		for _, g := range obj.Cluster.Workers() {
			if !known || g.Ray() == nil {
				continue
			}
			v := facts.VariableOf(g.Ray(), name)
			if seconds, ok := facts.PythonInt(v.Value); ok && seconds <= ofHead {
				report.At(g.RayPath("env").Index(v.Index), "%s waits no longer for the GCS than the head does, so its workers exit before a failed head is back", check.GroupName(g)).
					Fix("raise %s above the head's, which is 60 by default", name)
			}
		}
	},
}
