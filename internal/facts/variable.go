package facts

import (
	"net"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/pkg/finding"
)

// Variable is what a container's spec tells of one environment variable.
type Variable struct {
	Name, Value string
	// Index is that of the entry in env which counts, or -1 if there is none.
	Index int
	// Known is false where the value comes from another object or variable, or where envFrom may bring one.
	Known bool
}

// Set reports whether env has the variable.
func (v Variable) Set() bool { return v.Index >= 0 }

// VariableOf looks a variable up as the kubelet does: the last entry counts, and env goes before envFrom.
func VariableOf(c *corev1.Container, name string) Variable {
	for i := len(c.Env) - 1; i >= 0; i-- {
		if env := &c.Env[i]; env.Name == name {
			return Variable{name, env.Value, i, env.ValueFrom == nil && !strings.Contains(env.Value, "$(")}
		}
	}
	return Variable{Name: name, Index: -1, Known: len(c.EnvFrom) == 0}
}

// RedisAddress returns the Redis that the head stores its state in, and the field that names it. The address is
// empty if there is none, or if it cannot be told.
func (o *Object) RedisAddress() (address string, field finding.Path) {
	head := o.Cluster.Head()
	if options := o.Cluster.GcsFaultToleranceOptions; options != nil {
		if options.Backend != rayv1.GcsFTBackendRocksDB && !strings.Contains(options.RedisAddress, "$(") {
			address, field = options.RedisAddress, o.Cluster.Path.Child("gcsFaultToleranceOptions.redisAddress")
		}
	} else if head.Ray() != nil {
		if v := VariableOf(head.Ray(), utils.RAY_REDIS_ADDRESS); v.Set() && v.Known {
			address, field = v.Value, head.RayPath("env").Index(v.Index)
		}
	}
	// Ray connects to the first of a list.
	address, _, _ = strings.Cut(address, ",")
	return address, field
}

// RedisHost returns the host in RedisAddress, or "".
func (o *Object) RedisHost() string {
	address, _ := o.RedisAddress()
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	host, _, _ := net.SplitHostPort(address)
	return host
}
