package manifest

import (
	"fmt"
	"strings"

	"raygate.io/raygate/pkg/finding"
)

// Gap is something about Ray that was passed over.
type Gap struct {
	File string
	// Line is 0 for a whole file.
	Line   int
	Reason string
}

// Where is "file:line", or the file alone.
func (g Gap) Where() string {
	if g.Line == 0 {
		return g.File
	}
	return fmt.Sprintf("%s:%d", g.File, g.Line)
}

// RayChart is the name of KubeRay's chart for a RayCluster.
const RayChart = "ray-cluster"

var (
	rayHeader = lazyRegexp(`apiVersion["']?\s*:?\s*["']?ray\.io\b|(?m:^|[{,]\s*|")kind["']?\s*:\s*["']?Ray(Cluster|Job|Service|CronJob)\b`)
	// rayInProgram matches a Ray object in any language, and the use of KubeRay's chart.
	rayInProgram = lazyRegexp(`\bkind\\?["']?\s*[:=]\s*\\?["']?Ray(Cluster|Job|Service|CronJob)\b|` +
		`\bchart["']?\s*[:=]\s*["']([^"'\s]*/)?ray-cluster["']|\bhelm\s(.|\\\r?\n)*/ray-cluster\b`)
	rayInString = lazyRegexp(`\bkind["']?\s*:\s*["']?Ray(Cluster|Job|Service|CronJob)\b`)
)

// AboutRay reports whether a text has the apiVersion or the kind of a Ray object, whether or not it parses.
func AboutRay(text []byte) bool { return rayHeader().Match(text[:min(len(text), maxSearchBytes)]) }

// gap places a reason where the document first names a Ray object.
func (d *Document) gap(reason string) *Gap {
	start := 0
	if at := rayHeader().FindIndex(d.Text.Bytes[:min(len(d.Text.Bytes), maxSearchBytes)]); at != nil {
		start = at[1] - 1
	}
	return &Gap{d.Source.Name, d.locate(Span{start, start}).Line, reason}
}

// readProgram only notes that there is a Ray object.
func (d *Document) readProgram() {
	if at := rayInProgram().FindIndex(d.Text.Bytes); at != nil {
		reason := fmt.Sprintf("raygate does not read %s, and this file makes a Ray object; pipe the manifest to raygate", language(d.Source.Name))
		d.Unchecked = &Gap{d.Source.Name, d.locate(Span{at[0], at[0]}).Line, reason}
	}
}

// Gap returns the Ray object that an object of another kind holds or stands for, unless Embedded finds it.
func (o *Object) Gap() *Gap {
	gap := func(field finding.Path, format string, args ...any) *Gap {
		return &Gap{o.Document.Source.Name, o.Locate(field, true).Line, fmt.Sprintf(format, args...)}
	}
	if o.Kind == "" && o.Value["head"] != nil && (o.Value["worker"] != nil || o.Value["additionalWorkerGroups"] != nil) ||
		o.Kind == "" && o.Value[RayChart] != nil {
		return gap("", "these look like values for the %s chart; list the chart with them under validate.charts in the policy, and use --render", RayChart)
	}
	var found *Gap
	holder := o.Kind
	if holder == "" {
		holder = "document"
	}
	visit := func(path finding.Path, fields map[string]any) {
		if found != nil || path.Within("metadata") || path.Within("status") {
			return
		}
		for _, key := range []string{"chart", "chart_ref", "path"} {
			if chart, _ := fields[key].(string); strings.HasSuffix("/"+chart, "/"+RayChart) && (key != "path" || fields["helm"] != nil) {
				found = gap(path.Child(key), "the %s installs the %s chart; list the chart with its values under validate.charts in the policy, and use --render", holder, RayChart)
				return
			}
		}
		inner := o.Document.object(o.tree, "", fields)
		holds := inner.IsRay() && fields["spec"] != nil && o.Kind != "AppWrapper"
		for key, value := range fields {
			text, _ := value.(string)
			embedded := key == "manifest" && strings.HasPrefix(o.APIVersion, "argoproj.io/")
			holds = holds || !embedded && strings.Contains(text, "ray.io/") && strings.Contains(text, "spec") && rayInString().MatchString(text)
		}
		if holds {
			found = gap(path, "the %s holds a Ray object, which raygate does not read there; pipe the object to raygate", holder)
		}
	}
	Visit(o.Value, visit)
	return found
}
