package platform

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	json "github.com/go-json-experiment/json"

	"raygate.io/raygate/pkg/rayversion"
)

// Deployment is the part of a Deployment that tells a controller's release and flags.
type Deployment struct {
	Template struct {
		Spec struct {
			ServiceAccountName string `json:"serviceAccountName"`
			Containers         []struct {
				Image   string   `json:"image"`
				Command []string `json:"command"`
				Args    []string `json:"args"`
			} `json:"containers"`
		} `json:"spec"`
	} `json:"template"`
}

// charts names each product's Helm chart.
var charts = map[string]Product{"kuberay-operator": KubeRay, "kueue": Kueue}

// Pin returns the release of the KubeRay operator or Kueue manager that a Deployment runs. The image's tag tells it,
// else the label that Helm gives it.
func (d *Deployment) Pin(name string, labels map[string]string) (Target, bool) {
	chart, chartVersion := splitChartLabel(labels["helm.sh/chart"])
	for _, c := range d.Template.Spec.Containers {
		image, _ := rayversion.ParseImage(c.Image)
		product := imageProduct(image.Name)
		// Kueue's chart also has Deployments of its dashboard.
		if product == "" && (charts[chart] != Kueue || strings.HasSuffix(name, "controller-manager")) {
			product = charts[chart]
		}
		if product == "" {
			continue
		}
		for _, version := range []string{image.Tag, chartVersion} {
			if release, err := product.Parse(version); err == nil {
				return Target{Product: product, Release: release, Source: "Deployment " + name, Gates: gates(slices.Concat(c.Command, c.Args))}, true
			}
		}
	}
	return Target{}, false
}

func splitChartLabel(label string) (chart, version string) {
	for chart := range charts {
		if version, ok := strings.CutPrefix(label, chart+"-"); ok {
			if _, ok := ParseRelease(version); ok {
				return chart, version
			}
		}
	}
	return "", ""
}

// imageProduct knows the official images under any registry.
func imageProduct(repository string) Product {
	switch {
	case strings.HasSuffix(repository, "kuberay/operator") || strings.HasSuffix(repository, "kuberay-operator"):
		return KubeRay
	case path.Base(repository) == "kueue":
		return Kueue
	}
	return ""
}

// gates reads --feature-gates. It returns nil if the gates may be set in a way that cannot be read.
func gates(args []string) map[string]bool {
	gates := map[string]bool{}
	for i, arg := range args {
		flag, list, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if flag != "feature-gates" {
			if strings.Contains(arg, "feature-gates") || strings.Contains(arg, "$(") {
				return nil
			}
			continue
		}
		if !joined && i+1 < len(args) {
			list = args[i+1]
		}
		for setting := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
			gate, value, _ := strings.Cut(setting, "=")
			on, err := strconv.ParseBool(strings.TrimSpace(value))
			if err != nil {
				return nil
			}
			gates[strings.TrimSpace(gate)] = on
		}
	}
	return gates
}

type argoSource struct {
	Chart          string `json:"chart"`
	Path           string `json:"path"`
	RepoURL        string `json:"repoURL"`
	TargetRevision string `json:"targetRevision"`
}

// Pins returns the releases that a document pins: a Deployment, a CRD, a Flux HelmRelease, an Argo CD Application or
// the dependencies of a Helm chart. It is given as JSON.
func Pins(data []byte) []Target {
	var doc struct {
		Kind     string `json:"kind"`
		Metadata struct {
			Name   string            `json:"name"`
			Labels map[string]string `json:"labels"`
		} `json:"metadata"`
		Spec struct {
			Deployment
			CRD
			Chart struct {
				Spec struct {
					Chart   string `json:"chart"`
					Version any    `json:"version"`
				} `json:"spec"`
			} `json:"chart"`
			Source  argoSource   `json:"source"`
			Sources []argoSource `json:"sources"`
		} `json:"spec"`
		Name         string `json:"name"`
		Dependencies []struct {
			Name    string `json:"name"`
			Version any    `json:"version"`
		} `json:"dependencies"`
	}
	if json.Unmarshal(data, &doc) != nil {
		return nil
	}
	var pins []Target
	add := func(t Target, ok bool) {
		if ok {
			pins = append(pins, t)
		}
	}
	switch name := doc.Metadata.Name; doc.Kind {
	case "Deployment":
		add(doc.Spec.Deployment.Pin(name, doc.Metadata.Labels))
	case "CustomResourceDefinition":
		add(doc.Spec.CRD.Pin(name))
	case "HelmRelease":
		add(chartPin(doc.Spec.Chart.Spec.Chart, doc.Spec.Chart.Spec.Version, "HelmRelease "+name))
	case "Application":
		for _, s := range append(doc.Spec.Sources, doc.Spec.Source) {
			// A folder or an OCI address stands for the chart of its name.
			add(chartPin(cmp.Or(s.Chart, strings.Trim(s.Path, "./"), s.RepoURL), s.TargetRevision, "Application "+name))
		}
	case "":
		for _, dependency := range doc.Dependencies {
			add(chartPin(dependency.Name, dependency.Version, "a dependency of chart "+doc.Name))
		}
	}
	return pins
}

// chartPin reads a version, or a range that stays within one minor release, such as ~1.4.0 or 1.4.x.
func chartPin(chart string, version any, source string) (Target, bool) {
	product := charts[path.Base(chart)]
	text, _ := version.(string)
	text, tilde := strings.CutPrefix(strings.TrimLeft(text, "= "), "~")
	release, err := product.Parse(strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(text), ".x"), ".*"))
	if tilde {
		release = release.MinorOnly()
	}
	return Target{Product: product, Release: release, Source: source}, product != "" && err == nil
}

// Better reports whether a pin is to be believed before another: a controller's own release before a CRD's, then
// the newer one, then one with flags.
func (t Target) Better(other Target) bool {
	rank := func(b bool) int { return map[bool]int{true: 1}[b] }
	return other.Product == "" || cmp.Or(
		cmp.Compare(rank(other.OrNewer), rank(t.OrNewer)), t.Release.Compare(other.Release),
		cmp.Compare(rank(t.Gates != nil), rank(other.Gates != nil)), cmp.Compare(other.Source, t.Source),
	) > 0
}
