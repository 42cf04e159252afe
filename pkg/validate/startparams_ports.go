package validate

import (
	"math"
	"slices"
	"strings"

	"raygate.io/raygate/pkg/rayversion"
)

// defaultPorts are reserved even where nothing listens on them, such as the dashboard's on a worker.
var defaultPorts = []fixedPort{
	{"port", 6379}, {"dashboard-port", 8265}, {"ray-client-server-port", 10001}, {"dashboard-agent-listen-port", 52365}, {"metrics-export-port", 8080},
	{"object-manager-port", 0}, {"node-manager-port", 0}, {"dashboard-agent-grpc-port", 0}, {"runtime-env-agent-port", 0}, {"dashboard-grpc-port", 0},
}

type fixedPort struct {
	key    string
	number int64
}

const lowestUnprivileged = 1024

// port returns an option's port or its default, and whether that is known.
func (s start) port(key string, byDefault int64) (int64, bool) {
	if _, set := s.param(key); set {
		return s.number(key)
	}
	return byDefault, true
}

func (s start) setsPorts() bool {
	return slices.ContainsFunc(s.params, func(p param) bool { return strings.Contains(p.key, "port") })
}

// workerPorts returns a test for the ports that Ray keeps for worker processes, and the option that sets them.
func (s start) workerPorts() (func(int64) bool, string) {
	if list, set := s.param("worker-port-list"); set {
		return func(port int64) bool {
			return slices.ContainsFunc(strings.Split(list.value, ","), func(text string) bool { n, _ := pythonInt(text); return n == port })
		}, list.key
	}
	low, lowKnown := s.port("min-worker-port", 10002)
	high, highKnown := s.port("max-worker-port", 19999)
	key := "min-worker-port"
	if _, set := s.param(key); !set {
		key = "max-worker-port"
	}
	return func(port int64) bool { return lowKnown && highKnown && low <= port && port <= high }, key
}

func portClash(c *check) {
	for _, s := range c.rayStarts() {
		if !s.setsPorts() {
			continue
		}
		inWorkerPorts, rangeKey := s.workerPorts()
		taken := map[int64]string{}
		for _, p := range defaultPorts {
			number, known := s.port(p.key, p.number)
			if !known || number <= 0 || p.key == "port" && s.Worker != nil {
				continue
			}
			// Blame the option that the user wrote.
			blame := func(other string) string {
				if _, set := s.param(p.key); set {
					return p.key
				}
				return other
			}
			if other := taken[number]; other != "" {
				c.report(s.ParamPath(blame(other)), "%s and %s are both %d, so `ray start` exits", other, p.key, number).fix("give each its own port")
			} else if inWorkerPorts(number) {
				c.report(s.ParamPath(blame(rangeKey)), "%s %d lies among the workers' ports (10002-19999 by default), so `ray start` exits", p.key, number).
					fix("move the port, or the range with min-worker-port and max-worker-port")
			}
			taken[number] = p.key
		}
	}
}

func portRange(c *check) {
	for _, s := range c.rayStarts() {
		if !s.setsPorts() {
			continue
		}
		for _, key := range []string{"min-worker-port", "max-worker-port", "ray-client-server-port", "runtime-env-agent-port"} {
			// Elsewhere 0 stands for any free port.
			noZero := key == "ray-client-server-port" || key == "runtime-env-agent-port" && c.ray.Before(rayversion.Since(53))
			if number, known := s.number(key); known && (number > 0 || number == 0 && noZero) && number < lowestUnprivileged {
				c.report(s.ParamPath(key), "%s is %d, and `ray start` exits below 1024", key, number).
					fix("use a port from 1024 to 65535").doubtIf(number == 0 && c.unsurveyed())
			}
		}
		low, lowKnown := s.port("min-worker-port", 10002)
		if high, _ := s.port("max-worker-port", 19999); lowKnown && high >= lowestUnprivileged && high <= low {
			key := "max-worker-port"
			if _, set := s.param(key); !set {
				key = "min-worker-port"
			}
			c.report(s.ParamPath(key), "the workers' ports run from %d to %d, so `ray start` exits", low, high).fix("set max-worker-port above min-worker-port")
		}
		list, _ := s.param("worker-port-list")
		listed := map[int64]bool{}
		if list.known && slices.ContainsFunc(strings.Split(list.value, ","), func(text string) bool {
			number, _ := pythonInt(text)
			twice := listed[number]
			listed[number] = true
			return twice || number < lowestUnprivileged || number > math.MaxUint16
		}) {
			c.report(s.ParamPath(list.key), "%s is not a list of different ports from 1024 to 65535, so `ray start` exits", q(list.written)).
				fix("list each port once, with commas between them")
		}
	}
}
