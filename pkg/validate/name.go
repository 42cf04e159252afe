package validate

import (
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// The API server cuts generateName to 58 characters, and adds 5.
const (
	maxGeneratedPrefix = 58
	generatedSuffix    = "xxxxx"
)

var maxNameLength = map[string]int{
	workload.RayCluster: utils.MaxRayClusterNameLength,
	workload.RayJob:     utils.MaxRayJobNameLength,
	workload.RayService: utils.MaxRayServiceNameLength,
	workload.RayCronJob: utils.MaxRayCronJobNameLength,
}

// name returns the object's name, the field that the user wrote it in, and that field's value. A generated
// name gives the same answer before and after the API server has filled it in.
func (c *check) name() (name string, field finding.Path, written string) {
	prefix := c.Meta.GenerateName[:min(len(c.Meta.GenerateName), maxGeneratedPrefix)]
	suffix, generated := strings.CutPrefix(c.Meta.Name, prefix)
	if prefix != "" && (c.Meta.Name == "" || generated && len(suffix) == len(generatedSuffix)) {
		return prefix + generatedSuffix, "metadata.generateName", c.Meta.GenerateName
	}
	return c.Meta.Name, "metadata.name", c.Meta.Name
}

func nameLength(c *check) {
	name, field, written := c.name()
	if most := maxNameLength[c.Kind]; len(name) > most {
		c.refuse(field, "%s makes a name of %d characters, and KubeRay refuses a %s with more than %d", q(written), len(name), c.Kind, most).
			fix("shorten it by %d", len(name)-most)
	}
}

// KubeRay names Services after the object, so it wants a DNS-1035 label where Kubernetes would take more.
func nameSyntax(c *check) {
	if name, field, written := c.name(); name != "" && (name[0] < 'a' || !dnsCharacters(name)) {
		c.refuse(field, "%s does not make a valid Service name, so KubeRay refuses it", q(written)).
			fix("start with a letter, end with a letter or digit, and use only lower-case letters, digits and '-'")
	}
}

// dnsCharacters reports whether a name is spelt like a DNS label, whatever its length.
func dnsCharacters(name string) bool {
	return name != "" && strings.Trim(name, "-") == name && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}
