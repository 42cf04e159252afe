package startparams

import (
	"math"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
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

func setsPorts(s facts.Start) bool {
	return slices.ContainsFunc(s.Options, func(p facts.Option) bool { return strings.Contains(p.Key, "port") })
}

// workerPorts returns a test for the ports that Ray keeps for worker processes, and the option that sets them.
func workerPorts(s facts.Start) (func(int64) bool, string) {
	if list, set := s.Option("worker-port-list"); set {
		return func(port int64) bool {
			return slices.ContainsFunc(strings.Split(list.Value, ","), func(text string) bool { n, _ := facts.PythonInt(text); return n == port })
		}, list.Key
	}
	low, lowKnown := s.Port("min-worker-port", 10002)
	high, highKnown := s.Port("max-worker-port", 19999)
	key := "min-worker-port"
	if _, set := s.Option(key); !set {
		key = "max-worker-port"
	}
	return func(port int64) bool { return lowKnown && highKnown && low <= port && port <= high }, key
}

var startparamsPortClash = check.Rule{
	ID:       "startparams-port-clash",
	Severity: finding.Error,
	Summary:  "Two of Ray's ports are equal, or one lies among the workers' ports. Defaults count.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			if !setsPorts(s) {
				continue
			}
			inWorkerPorts, rangeKey := workerPorts(s)
			taken := map[int64]string{}
			for _, p := range defaultPorts {
				number, known := s.Port(p.key, p.number)
				if !known || number <= 0 || p.key == "port" && s.Worker != nil {
					continue
				}
				// Blame the option that the user wrote.
				blame := func(other string) string {
					if _, set := s.Option(p.key); set {
						return p.key
					}
					return other
				}
				if other := taken[number]; other != "" {
					report.At(s.ParamPath(blame(other)), "%s and %s are both %d, so `ray start` exits", other, p.key, number).Fix("give each its own port")
				} else if inWorkerPorts(number) {
					report.At(s.ParamPath(blame(rangeKey)), "%s %d lies among the workers' ports (10002-19999 by default), so `ray start` exits", p.key, number).
						Fix("move the port, or the range with min-worker-port and max-worker-port")
				}
				taken[number] = p.key
			}
		}
	},
}

var startparamsPortRange = check.Rule{
	ID:       "startparams-port-range",
	Severity: finding.Error,
	Summary:  "The workers' ports must lie from 1024 to 65535, in order.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			if !setsPorts(s) {
				continue
			}
			for _, key := range []string{"min-worker-port", "max-worker-port", "ray-client-server-port", "runtime-env-agent-port"} {
				// Elsewhere 0 stands for any free port.
				noZero := key == "ray-client-server-port" || key == "runtime-env-agent-port" && obj.Ray().Before(platform.RayFreeAgentPort)
				if number, known := s.Number(key); known && (number > 0 || number == 0 && noZero) && number < lowestUnprivileged {
					report.At(s.ParamPath(key), "%s is %d, and `ray start` exits below 1024", key, number).
						Fix("use a port from 1024 to 65535").WarnIf(number == 0 && obj.RayMayBeNewer())
				}
			}
			low, lowKnown := s.Port("min-worker-port", 10002)
			if high, _ := s.Port("max-worker-port", 19999); lowKnown && high >= lowestUnprivileged && high <= low {
				key := "max-worker-port"
				if _, set := s.Option(key); !set {
					key = "min-worker-port"
				}
				report.At(s.ParamPath(key), "the workers' ports run from %d to %d, so `ray start` exits", low, high).Fix("set max-worker-port above min-worker-port")
			}
			list, _ := s.Option("worker-port-list")
			listed := map[int64]bool{}
			if list.Known && slices.ContainsFunc(strings.Split(list.Value, ","), func(text string) bool {
				number, _ := facts.PythonInt(text)
				twice := listed[number]
				listed[number] = true
				return twice || number < lowestUnprivileged || number > math.MaxUint16
			}) {
				report.At(s.ParamPath(list.Key), "%s is not a list of different ports from 1024 to 65535, so `ray start` exits", check.Quote(list.Written)).
					Fix("list each port once, with commas between them")
			}
		}
	},
}
