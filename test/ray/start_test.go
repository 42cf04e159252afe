//go:build ray

package ray

import (
	"fmt"
	"slices"
	"testing"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"

	"raygate.io/raygate/test/internal/fixture"
)

var optionValues = []string{
	"", "true", "false", "yes", "word", "two words", "'two words'", "/tmp/ray", "-1", "0", "1", "1.5", "1_000", "80", "8265", "10005", "20000", "70000",
	"1Gi", "100000000", "20000,20001", "20000,20000", "a=b", `{"a": 1}`, `'{"a": 1}'`, `"{\"a\": 1}"`, `'{"a": "b"}'`, `'{"a": 0.5}'`, `'{"CPU": 1}'`, `'[1]'`,
}

// optionSets holds options that depend on each other.
var optionSets = []string{
	`{min-worker-port: "20000", max-worker-port: "20010"}`,
	`{min-worker-port: "20010", max-worker-port: "20000"}`,
	`{min-worker-port: "0", max-worker-port: "0"}`,
	`{min-worker-port: "0", max-worker-port: "20000"}`,
	`{object-manager-port: "9000", node-manager-port: "9000"}`,
	`{object-manager-port: "9000", node-manager-port: "9001"}`,
	`{worker-port-list: "9000,9001", node-manager-port: "9001"}`,
	`{worker-port-list: "9000,9001", node-manager-port: "10005"}`,
	`{resources: "'{\"a\": 1e15}'"}`,
	`{resources: "'{\"a\": -1}'"}`,
	`{resources: "'{\"node:a\": 1}'"}`,
	`{enable-resource-isolation: "true", cgroup-path: /sys/fs/cgroup}`,
	`{enable-resource-isolation: "true", system-reserved-cpu: "1.5"}`,
	`{enable-resource-isolation: "false", system-reserved-cpu: "1.5"}`,
	`{enable-resource-isolation: "true", system-reserved-memory: "1073741824"}`,
}

func startSpecimens(r release, group string) []specimen {
	sets := slices.Clone(optionSets)
	for _, option := range append(slices.Clone(r.fields["start"]), "num_cpus", "unheard-of") {
		for _, value := range optionValues {
			sets = append(sets, fmt.Sprintf("{%s: %q}", option, value))
		}
	}
	var specimens []specimen
	for _, set := range sets {
		specimens = append(specimens, specimen{set, fixture.RayCluster("default", fixture.Set(group+".rayStartParams", set))})
	}
	for _, name := range []string{"CPU", "memory", "nvidia.com/gpu", "a"} {
		for _, amount := range []string{"-1", "0", "500m", "1", "1.5", "2Gi", "1e15", "word"} {
			set := fmt.Sprintf("{%s: %q}", name, amount)
			specimens = append(specimens, specimen{"resources " + set, fixture.RayCluster("default", fixture.Set(group+".resources", set))})
		}
	}
	return specimens
}

var startDifferences = differences{
	denied: map[string]string{
		`port: "(-1|70000|100000000)"`:         "Ray's command line takes any integer, and no server can listen on these",
		`^\{head: `:                            "the worker would be a second head",
		`^\{include-dashboard: ""`:             "only some versions of Click take this for false",
		`^\{system-config: "([-.\d]+|'\[1]')"`: "this is JSON, but holds no setting",
		`redis-max-memory: "-1"`:               "Ray 2.39 takes a negative size, and never uses it",
	},
	unchecked: map[string]string{
		`^\{labels-file: `:                    "the file may be in the image",
		`^\{address: "false"`:                 "not a value that anyone means as an address",
		`^\{redis-shard-ports: "20000,20000"`: "KubeRay sets up no sharded Redis",
		`^\{temp-dir: ".*\{`:                  "a worker drops the option, and fails only on braces in its warning about that",
	},
}

func TestStartOfTheHead(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		r.compare(t, startSpecimens(r, "cluster.headGroupSpec"), startCommand(rayv1.HeadNode), startDifferences)
	})
}

func TestStartOfAWorker(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		r.compare(t, startSpecimens(r, fixture.Workers), startCommand(rayv1.WorkerNode), startDifferences)
	})
}
