package schema

import (
	"embed"
	"fmt"
	"slices"
	"sync"

	json "github.com/go-json-experiment/json"

	"raygate.io/raygate/internal/platform"
)

//go:generate go run ./generate builtin

//go:embed builtin
var builtinFiles embed.FS

// Releases lists the KubeRay releases whose CRDs are built in, the oldest first: the latest patch of each minor
// release, and 1.5.0, which lacks authOptions.
var Releases = slices.SortedFunc(slices.Values(append([]platform.Release{{Major: 1, Minor: 5}}, platform.KubeRayReleases...)), platform.Release.Compare)

// builtin reads the table of each of Releases when it is first used.
var builtin = func() []func() *Set {
	sets := make([]func() *Set, len(Releases))
	for i, release := range Releases {
		sets[i] = sync.OnceValue(func() *Set { return read(release) })
	}
	return sets
}()

func read(release platform.Release) *Set {
	var t table
	data, err := builtinFiles.ReadFile("builtin/" + release.String() + ".json")
	if err == nil {
		err = json.Unmarshal(data, &t)
	}
	if err != nil {
		panic(fmt.Sprintf("the built-in schema is damaged; run go generate: %v", err))
	}
	return newSet(t)
}

// indexOf returns the place in Releases of the one whose CRDs a release has.
func indexOf(release platform.Release) int {
	index := 0
	for i, r := range Releases {
		if r.Compare(release) <= 0 || r.MinorOnly() == release.MinorOnly() && Releases[index].MinorOnly() != r.MinorOnly() {
			index = i
		}
	}
	return index
}

// For returns the schemas of a KubeRay release. One that is newer than raygate knows gets those of the newest.
func For(target platform.Target) *Set {
	return &Set{table: builtin[indexOf(target.Release)]().table, target: target}
}

// Builtin returns the schemas of the newest KubeRay release that raygate knows.
func Builtin() *Set { return For(platform.Newest(platform.KubeRay)) }
