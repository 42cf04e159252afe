package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// costly is an object that is built to be slow to judge. Most lie just within one of raygate's limits, since
// what is past a limit is refused quickly.
type costly struct{ name, kind, annotations, spec string }

// repeat joins count copies of an item, each with its number in place of #.
func repeat(count int, separator, item string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", strconv.Itoa(i))
	}
	return strings.Join(items, separator)
}

func quote(text string) string { return string(must(json.Marshal(text))) }

const rayContainer = `"name":"ray","image":"rayproject/ray:2.54.0"`

// clusterSpec takes what to add to the head's container, to its pod and to the cluster, each with a leading comma.
func clusterSpec(container, pod, cluster string) string {
	return `{"headGroupSpec":{"template":{"spec":{"containers":[{` + rayContainer + container + `}]` + pod + `}}}` + cluster + `}`
}

func workerGroups(count int, group, container string) string {
	return `,"workerGroupSpecs":[` + repeat(count, ",", `{"groupName":"g#","replicas":1`+group+`,"template":{"spec":{"containers":[{`+rayContainer+container+`}]}}}`) + `]`
}

func costlyCluster(name, container, pod, cluster string) costly {
	return costly{name: name, kind: "RayCluster", spec: clusterSpec(container, pod, cluster)}
}

func costlyJob(name, entrypoint, runtimeEnv string) costly {
	return costly{name: name, kind: "RayJob", spec: fmt.Sprintf(`{"entrypoint":%s,"runtimeEnvYAML":%s,"rayClusterSpec":%s}`,
		quote(entrypoint), quote(runtimeEnv), clusterSpec("", "", ""))}
}

func costlyService(name, config, cluster string) costly {
	return costly{name: name, kind: "RayService", spec: fmt.Sprintf(`{"serveConfigV2":%s,"rayClusterConfig":%s}`, quote(config), clusterSpec("", "", cluster))}
}

func costlyYAML() []costly {
	env := func(name, text string) costly { return costlyJob(name, "python main.py", text) }
	const deployment = "{name: d#, ray_actor_options: {num_gpus: 9, resources: {r#: 1}}}"
	return []costly{
		env("too many entries", "x: ["+repeat(500_000, ",", "a")+"]"),
		env("too many aliases", "a: &a ["+repeat(200, ",", "{}")+"]\nb: &b ["+repeat(200, ",", "*a")+"]\nc: ["+repeat(200, ",", "*b")+"]"),
		env("too long a key", "? "+strings.Repeat("k", 300_000)+"\n: ["+repeat(20_000, ",", "$A")+"]"),
		env("too long a tag", "%TAG !t! "+strings.Repeat("t", 500_000)+"\n---\n["+repeat(20_000, ",", "!t!a b")+"]"),
		env("duplicate keys", "x: {"+repeat(24_000, ",", "a")+"}"),
		env("variables", "env_vars: {"+repeat(12_000, ",", "A#: $B")+"}"),
		env("a long key", "? "+strings.Repeat(`\`, 4000)+"\n: ["+repeat(1000, ",", "$A")+"]"),
		env("deep lists", "a: "+strings.Repeat("[", 190)+repeat(7000, ",", "$A")+strings.Repeat("]", 190)),
		env("nested merges", "a: "+strings.Repeat("{<<: ", 190)+"{"+repeat(20_000, ",", "k#")+strings.Repeat("}", 191)),
		env("a long number", "a: &a 0."+strings.Repeat("1", 1_000_000)+"\nb: [*a, *a]"),
		env("packages", "pip: ["+repeat(24_000, ",", "some-package-with-a-long-name-#=1")+"]"),
		costlyService("aliased deployments", "l: &l ["+repeat(120, ",", "{}")+"]\na: &a {deployments: *l}\napplications: ["+repeat(120, ",", "*a")+"]", ""),
		costlyService("images in runtime envs", "applications: ["+repeat(1000, ",", `{runtime_env: {image_uri: "`+strings.Repeat("a.b/", 240)+`#:X@"}}`)+"]", ""),
		costlyService("empty applications", "applications: ["+repeat(12_000, ",", "{}")+"]", ""),
		costlyService("deployments and groups", "applications: [{deployments: ["+repeat(2400, ",", deployment)+"]}]",
			workerGroups(5190, "", `,"resources":{"limits":{"cpu":"1","nvidia.com/gpu":"1"}}`)),
	}
}

func costlyShell() []costly {
	params := func(name string, count int, value string) costly {
		return costlyCluster(name, "", "", workerGroups(1, `,"rayStartParams":{`+repeat(count, ",", `"p#":`+quote(value))+`}`, ""))
	}
	return []costly{
		costlyJob("open braces", "echo "+strings.Repeat("{", 32_000), ""),
		costlyJob("open parentheses", "a;"+strings.Repeat("(", 32_000), ""),
		costlyJob("quoted words", "python "+strings.Repeat(`'$a' `, 6000), ""),
		params("nested parameters", 10_000, "a;"+strings.Repeat("(", 230)),
		params("braces in parameters", 90, strings.Repeat("{", 16)+strings.Repeat(",", 32_000)),
		params("many parameters", 10_300, "'a'"),
		costlyCluster("commands", "", "", workerGroups(5190, "", `,"command":["bash","-c"],"args":[`+quote("a;"+strings.Repeat("(", 230))+`]`)),
	}
}

func costlyStructures() []costly {
	resized := func(name string, count int, entry string) costly {
		c := costlyCluster(name, "", "", `,"enableInTreeAutoscaling":true`+workerGroups(5190, "", ""))
		c.annotations = `"ray.io/ippr":` + quote(`{"groups":{`+repeat(count, ",", entry)+`}}`)
		return c
	}
	return []costly{
		costlyCluster("groups", "", "", workerGroups(5190, `,"rayStartParams":{"num_cpus#":"a 'b"}`, `,"resources":{"limits":{"cpu":"1e29","memory":"9e-29"}}`)),
		costlyCluster("empty groups", "", "", `,"workerGroupSpecs":[`+repeat(10_300, ",", "{}")+"]"),
		costlyCluster("containers", "", `,"initContainers":[`+repeat(10_300, ",", `{"name":"c#","image":"rayproject/i#:1"}`)+"]", ""),
		costlyCluster("long images", "", `,"initContainers":[`+repeat(260, ",", `{"name":"c#","image":"`+strings.Repeat("a.b/", 240)+`#:X@"}`)+"]", ""),
		costlyCluster("mounts", `,"volumeMounts":[`+repeat(27_000, ",", `{"name":"m#","mountPath":"/#"}`)+"]", `,"volumes":[`+repeat(10_300, ",", `{"name":"v#","emptyDir":{}}`)+"]", ""),
		costlyCluster("environment", `,"env":[`+repeat(39_000, ",", `{"name":"E#","value":"$(E#1)"}`)+"]", "", ""),
		costlyCluster("ports", `,"ports":[`+repeat(39_000, ",", `{"name":"p#","containerPort":#}`)+"]", "", ""),
		costlyCluster("tolerations", "", `,"tolerations":[`+repeat(39_000, ",", `{"key":"k#","operator":"x"}`)+"]", ""),
		costlyCluster("node selector", "", `,"nodeSelector":{`+repeat(99_000, ",", `"a.b/k#":"v#"`)+"}", ""),
		costlyCluster("quantities", `,"resources":{"limits":{`+repeat(10_300, ",", `"a.b/r#":"9e-29"`)+"}}", "", ""),
		costlyCluster("one long string", `,"args":["`+strings.Repeat("a", 3_000_000)+`"]`, "", ""),
		resized("resized groups", 990, `"g#":{}`),
		everything(),
	}
}

// everything comes near as many limits at once as fit into one object.
func everything() costly {
	config := "applications: [" + repeat(1000, ",", "{runtime_env: {image_uri: rayproject/"+strings.Repeat("a.b/", 220)+"i#}, deployments: [{ray_actor_options: {num_gpus: 9}}]}") + "]"
	groups := workerGroups(5190, `,"rayStartParams":{"p":"'(#)'"}`, `,"args":["a;((#"],"env":[{"name":"A"},{"name":"A"}],"resources":{"limits":{"cpu":"1e29","memory":"9e-29"}}`)
	c := costlyService("everything", config, `,"enableInTreeAutoscaling":true`+groups)
	c.annotations = `"ray.io/ippr":` + quote(`{"groups":{`+repeat(990, ",", `"g#":{}`)+`}}`)
	return c
}

func costlyObjects() []costly { return slices.Concat(costlyYAML(), costlyShell(), costlyStructures()) }

// review returns the review of an update that changes a label, for which both objects are judged, or of a creation.
func (c costly) review(operation string) []byte {
	object := func(label string) string {
		return fmt.Sprintf(`{"apiVersion":"ray.io/v1","kind":%q,"metadata":{"name":"costly","labels":{"a":%q},"annotations":{%s}},"spec":%s}`,
			c.kind, label, c.annotations, c.spec)
	}
	old := "null"
	if operation == "UPDATE" {
		old = object("old")
	}
	return fmt.Appendf(nil, `{"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1","request":{"uid":"1",`+
		`"kind":{"group":"ray.io","version":"v1","kind":%q},"namespace":"tenant","operation":%q,"userInfo":{"username":"tenant"},`+
		`"object":%s,"oldObject":%s}}`, c.kind, operation, object("new"), old)
}
