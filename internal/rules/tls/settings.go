package tls

import (
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

// fileVariables name the files that Ray reads once RAY_USE_TLS is on (ray/_private/tls_utils.py).
var fileVariables = []string{utils.RAY_TLS_SERVER_CERT, utils.RAY_TLS_SERVER_KEY, utils.RAY_TLS_CA_CERT}

const withoutEnvFrom = "KubeRay copies only env, and not envFrom, to the init container that waits for the head"

// The GCS takes either TLS or plain connections, never both.
var tlsMismatch = check.Rule{
	ID:       "tls-mismatch",
	Severity: finding.Error,
	Summary:  "The head, the autoscaler, the workers and their init containers must all use TLS, or none of them.",
	Applies:  setsUpTLS,
	Check: func(obj *facts.Object, report *check.Reporter) {
		all := peers(obj)
		head := all[0]
		headOn, headKnown := head.usesTLS()
		if !headKnown {
			return
		}
		for _, p := range all[1:] {
			consequence := "its workers never join"
			if p.autoscaler {
				consequence = "it cannot reach the GCS and nothing scales"
			}
			on, known := p.usesTLS()
			switch stated := facts.VariableOf(p.Container, utils.RAY_USE_TLS).Set(); {
			case headOn && !stated && !known && p.isWorker():
				p.at(report, "env", "the head uses TLS, and %s has no RAY_USE_TLS in env: %s, so %s", p, withoutEnvFrom, consequence).
					Fix("list RAY_USE_TLS and the three RAY_TLS_ variables under env").WarnIf(true)
			case !known || on == headOn:
			case headOn:
				p.at(report, "env", "the head uses TLS and %s does not, so %s", p, consequence).
					Fix("give it RAY_USE_TLS, the three RAY_TLS_ variables and the mounts of the certificates").WarnIf(!p.stock)
			default:
				p.at(report, "env", "%s uses TLS and the head does not, so %s", p, consequence).
					Fix("set up TLS on the head too, or remove RAY_USE_TLS here").WarnIf(!head.stock)
			}
			if on && headOn && p.isWorker() {
				checkInitContainers(p, report)
			}
		}
	},
}

// checkInitContainers finds those of the user's own that wait for the head without TLS.
func checkInitContainers(p peer, report *check.Reporter) {
	for i := range p.group.Template.Spec.InitContainers {
		c := &p.group.Template.Spec.InitContainers[i]
		command := strings.Join(slices.Concat(c.Command, c.Args), " ")
		if on, known := (peer{Container: c}).usesTLS(); known && !on && strings.Contains(command, "ray health-check") && !strings.Contains(command, utils.RAY_USE_TLS) {
			report.At(p.group.Path.Child("template.spec.initContainers").Index(i).Child("env"),
				"init container %s runs `ray health-check` without TLS, which the head refuses, so its workers never start", check.Quote(c.Name)).
				Fix("remove it, since KubeRay adds its own, or give it the variables and mounts for TLS").WarnIf(true)
		}
	}
}

var tlsIncomplete = check.Rule{
	ID:       "tls-incomplete",
	Severity: finding.Error,
	Summary:  "RAY_USE_TLS needs the variables for a certificate, a key and a CA. Those without it are a warning.",
	Applies:  setsUpTLS,
	Check: func(obj *facts.Object, report *check.Reporter) {
		all := peers(obj)
		for _, p := range all {
			if on, _ := p.usesTLS(); !on {
				continue
			}
			missing := strings.Join(slices.DeleteFunc(slices.Clone(fileVariables), func(name string) bool { return facts.VariableOf(p.Container, name).Set() }), ", ")
			switch {
			case missing == "":
			case len(p.EnvFrom) == 0:
				p.at(report, "env", "%s uses TLS and lacks %s, so Ray exits as it starts", p, missing).
					Fix("set all of %s", strings.Join(fileVariables, ", ")).WarnIf(!p.stock)
			case p.isWorker():
				p.at(report, "env", "%s uses TLS and lacks %s in env: %s, so its workers never join", p, missing, withoutEnvFrom).
					Fix("list all of %s under env", strings.Join(fileVariables, ", ")).WarnIf(true)
			}
		}
		// Where some peer may use TLS, tls-mismatch speaks of those that do not.
		if slices.ContainsFunc(all, func(p peer) bool { on, known := p.usesTLS(); return on || !known }) {
			return
		}
		head := all[0]
		switch v := facts.VariableOf(head.Container, utils.RAY_USE_TLS); {
		case v.Set() && !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(v.Value)):
			head.at(report, "env", "Ray takes only 1 or true in RAY_USE_TLS, so the cluster runs without TLS").Fix(`set it to "1" in every group`).WarnIf(true)
		case !v.Set() && head.stock && mentions(head.Env, fileVariables...):
			head.at(report, "env", "the head names certificates but has no RAY_USE_TLS, so the cluster runs without TLS").Fix(`set RAY_USE_TLS to "1" in every group`).WarnIf(true)
		}
	},
}
