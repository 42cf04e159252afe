package startparams

// optionType is the type of a `ray start` option's value.
type optionType int

const (
	textOption optionType = iota
	intOption
	portOption
	floatOption
	switchOption
	boolOption
	jsonOption
	choiceOption
)

// option describes one option of `ray start`.
type option struct {
	kind     optionType
	choices  []string
	headOnly bool
	// recent marks options that Ray 2.39 lacks, and removed those that Ray 2.52 no longer has.
	recent, removed bool
}

// rayStartOptions follows python/ray/scripts/scripts.py of Ray 2.54.
var rayStartOptions = map[string]option{
	"num-cpus": {kind: intOption}, "num-gpus": {kind: intOption}, "memory": {kind: intOption}, "object-store-memory": {kind: intOption},
	"resources": {kind: jsonOption}, "system-config": {kind: jsonOption, headOnly: true},

	"port": {kind: portOption, headOnly: true}, "object-manager-port": {kind: portOption}, "node-manager-port": {kind: portOption},
	"min-worker-port": {kind: portOption}, "max-worker-port": {kind: portOption}, "ray-client-server-port": {kind: portOption},
	"dashboard-port": {kind: portOption}, "dashboard-agent-listen-port": {kind: portOption}, "dashboard-agent-grpc-port": {kind: portOption},
	"runtime-env-agent-port": {kind: portOption}, "metrics-export-port": {kind: portOption},

	"head": {kind: switchOption, headOnly: true}, "block": {kind: switchOption}, "no-monitor": {kind: switchOption},
	"no-redirect-output": {kind: switchOption}, "disable-usage-stats": {kind: switchOption}, "ray-debugger-external": {kind: switchOption},
	"enable-object-reconstruction": {kind: switchOption, headOnly: true}, "verbose": {kind: switchOption},

	"include-dashboard": {kind: boolOption, headOnly: true}, "include-log-monitor": {kind: boolOption},
	"log-style": {kind: choiceOption, choices: []string{"auto", "record", "pretty"}},
	"log-color": {kind: choiceOption, choices: []string{"auto", "false", "true"}},

	"address": {}, "node-ip-address": {}, "node-name": {}, "redis-password": {}, "redis-shard-ports": {headOnly: true}, "worker-port-list": {},
	"dashboard-host": {}, "plasma-directory": {}, "temp-dir": {}, "autoscaling-config": {}, "tracing-startup-hook": {}, "labels": {},

	"redis-username": {recent: true}, "object-spilling-directory": {recent: true}, "labels-file": {recent: true}, "cgroup-path": {recent: true},
	"enable-resource-isolation": {kind: switchOption, recent: true},
	"system-reserved-cpu":       {kind: floatOption, recent: true}, "system-reserved-memory": {kind: intOption, recent: true},

	"dashboard-grpc-port": {kind: portOption, removed: true}, "gcs-server-port": {kind: portOption, removed: true},
	"redis-max-memory": {kind: intOption, removed: true}, "storage": {removed: true},
	"plasma-store-socket-name": {removed: true}, "raylet-socket-name": {removed: true},
}
