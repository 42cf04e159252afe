package tls

import (
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

const (
	redisClientCert = "RAY_REDIS_CLIENT_CERT"
	redisClientKey  = "RAY_REDIS_CLIENT_KEY"
)

var redisFiles = []string{"RAY_REDIS_CA_CERT", redisClientCert, redisClientKey}

// Only the head speaks to Redis. It loads these files whatever the address, and the scheme alone turns TLS on.
var tlsRedis = check.Rule{
	ID:       "tls-redis",
	Severity: finding.Warning,
	Summary:  "The head's settings for TLS to Redis have no effect, are incomplete, or name a file that it lacks.",
	Applies: func(obj *facts.Object) bool {
		return obj.OwnsCluster() && obj.Cluster.Head().Ray() != nil && mentions(obj.Cluster.Head().Ray().Env, "RAY_REDIS_C", "RAY_REDIS_ENABLE_SSL")
	},
	Check: func(obj *facts.Object, report *check.Reporter) {
		head := groupPeer(obj, obj.Cluster.Head())
		given := func(name string) bool {
			v := facts.VariableOf(head.Container, name)
			return v.Set() && (v.Value != "" || !v.Known)
		}
		enabled := facts.VariableOf(head.Container, "RAY_REDIS_ENABLE_SSL").Value
		wanted := slices.ContainsFunc(redisFiles, given) || given("RAY_REDIS_CA_PATH") || enabled == "1" || strings.EqualFold(enabled, "true")
		address, field := obj.RedisAddress()
		if address != "" && wanted && !strings.HasPrefix(address, "rediss://") {
			report.At(field, "the head has settings for TLS to Redis, but the address does not start with rediss://, so it connects without TLS").
				Fix("write the address as rediss://HOST:PORT")
		}
		if given(redisClientCert) != given(redisClientKey) && len(head.EnvFrom) == 0 {
			head.at(report, "env", "the head has only one of %s and %s, so the GCS exits as it connects to Redis", redisClientCert, redisClientKey).Fix("set both, or neither")
		}
		head.checkFiles(report, redisFiles, nil)
	},
}
