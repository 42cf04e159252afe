package probe

import (
	"path"
	"regexp"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

const (
	liveness  = "livenessProbe"
	readiness = "readinessProbe"
	startup   = "startupProbe"
)

// probe is one probe of a group's Ray container.
type probe struct {
	*corev1.Probe
	// kind is the name of its field.
	kind  string
	start *facts.Start
}

func (p probe) path() finding.Path { return p.start.RayPath(p.kind) }

// failure says what comes of the probe's failing.
func (p probe) failure() string {
	if p.kind == readiness {
		return "the pod is not ready"
	}
	return "the kubelet restarts the container"
}

// command returns the words of an exec probe as one text.
func (p probe) command() string {
	if p.Exec == nil {
		return ""
	}
	return strings.Join(p.Exec.Command, " ")
}

// eachProbe makes a rule out of a check of one probe.
func eachProbe(rule func(*facts.Object, *check.Reporter, probe)) func(*facts.Object, *check.Reporter) {
	return func(obj *facts.Object, report *check.Reporter) {
		starts := obj.Starts()
		for i := range starts {
			s := &starts[i]
			if ray := s.Ray(); ray != nil {
				for _, p := range [...]probe{{ray.StartupProbe, startup, s}, {ray.LivenessProbe, liveness, s}, {ray.ReadinessProbe, readiness, s}} {
					if p.Probe != nil {
						rule(obj, report, p)
					}
				}
			}
		}
	}
}

// endpoint is a port of the pod's own that a probe calls. Its path is empty for a bare connection.
type endpoint struct {
	port int64
	path string
}

var localURL = regexp.MustCompile(`(?:localhost|127\.0\.0\.1):(\d{1,5})(/[\w/-]*)?`)

// maxEndpoints bounds what is read of a command.
const maxEndpoints = 8

// portReference returns the port of an httpGet or a tcpSocket that goes to the pod itself.
func (p probe) portReference() (port intstr.IntOrString, urlPath string, ok bool) {
	switch {
	case p.HTTPGet != nil && p.HTTPGet.Host == "":
		return p.HTTPGet.Port, path.Join("/", p.HTTPGet.Path), true
	case p.TCPSocket != nil && p.TCPSocket.Host == "":
		return p.TCPSocket.Port, "", true
	}
	return port, "", false
}

// resolve returns a port's number, which is 0 for a name that the container does not have.
func (p probe) resolve(port intstr.IntOrString) int64 {
	if port.Type == intstr.Int {
		return int64(port.IntVal)
	}
	byDefault := map[string]int32{utils.MetricsPortName: utils.DefaultMetricsPort}[port.StrVal]
	return int64(utils.FindContainerPort(p.start.Ray(), port.StrVal, byDefault))
}

// endpoints returns what the probe calls, as far as that can be told.
func (p probe) endpoints() []endpoint {
	if port, urlPath, ok := p.portReference(); ok {
		return []endpoint{{p.resolve(port), urlPath}}
	}
	var all []endpoint
	for _, match := range localURL.FindAllStringSubmatch(p.command(), maxEndpoints) {
		port, _ := facts.PythonInt(match[1])
		all = append(all, endpoint{port, match[2]})
	}
	return all
}

// isProxy reports whether an endpoint is Serve's HTTP proxy.
func isProxy(obj *facts.Object, e endpoint) bool {
	return strings.HasPrefix(e.path, "/-/") || e.port == obj.ServePort()
}
