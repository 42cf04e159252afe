package entrypoint

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stubs is a folder with the only programs that the shells of a test can find.
type stubs struct {
	t         *testing.T
	dir, bash string
}

// A stub tells where it ran, its arguments and the variable V, and fails if it is named fail.
const stub = `printf '%s %s V=%s' "$PLACE" "${0##*/}" "$V"; printf ' [%s]' "$@"; echo; [ "${0##*/}" != fail ]`

// The Ray CLI joins the arguments with Python's own function, and the cluster runs the result with sh.
const rayStub = `import os, subprocess, sys
line = subprocess.list2cmdline(sys.argv[sys.argv.index("--") + 1:])
print("status", subprocess.run(line, shell=True, env=dict(os.environ, PLACE="cluster")).returncode)`

func newStubs(t *testing.T) stubs {
	bash, err := exec.LookPath("bash")
	require.NoError(t, err)
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	require.NoError(t, err)
	s := stubs{t, t.TempDir(), bash}
	for name, text := range map[string]string{"a": "#!/bin/sh\n" + stub, "b": "#!/bin/sh\n" + stub, "fail": "#!/bin/sh\n" + stub, "ray": "#!" + string(python) + " -S\n" + rayStub} {
		require.NoError(t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o700))
	}
	require.NoError(t, os.Symlink(bash, filepath.Join(s.dir, "bash")))
	return s
}

func (s stubs) run(place, script string) string {
	cmd := exec.CommandContext(s.t.Context(), s.bash, "-c", script)
	cmd.Dir, cmd.Env = s.t.TempDir(), []string{"PATH=" + s.dir, "PLACE=" + place, "HOME=/nowhere"}
	out, _ := cmd.Output() // The scripts print the status that matters.
	return string(out)
}

// submitted runs an entrypoint as KubeRay's submitter does.
func (s stubs) submitted(entrypoint string) string {
	return s.run("submitter", "if true ; then ray job submit -- "+strings.TrimSpace(entrypoint)+" ; fi")
}

// meant runs a script as its author thought it would run: all on the cluster.
func (s stubs) meant(script string) string {
	return s.run("cluster", "trap 'echo status $?' EXIT\n"+script)
}

func TestRepairsRunWhatWasMeant(t *testing.T) {
	s := newStubs(t)
	for _, c := range []struct{ entrypoint, meant, want string }{
		{"a x\n  --nodes 4\n  --lr 1e-4\n", "a x --nodes 4 --lr 1e-4", "a x \\\n  --nodes 4 \\\n  --lr 1e-4\n"},
		{"a \\\n-n 4 \\ \n-v", "a -n 4 -v", "a \\\n-n 4 \\\n-v"},
		{"a x && b y", "", `bash -c "a x && b y"`},
		{"fail x && b", "", `bash -c "fail x && b"`},
		{"fail || b 'x y'", "", `bash -c "fail || b 'x y'"`},
		{"V=1 a &&\n  b \"x y\" 'z'\n", "", "bash -c 'V=1 a &&\n  b \"x y\" '\\''z'\\'''\n"},
		{"export V=1\n# Train.\na\n  --lr 1\n", "export V=1; a --lr 1", "bash -c \"export V=1\n# Train.\na \\\n  --lr 1\"\n"},
		{"set -eu\nfail\nb", "", "bash -c \"set -eu\nfail\nb\""},
	} {
		if c.meant == "" {
			c.meant = c.entrypoint
		}
		require.Equal(t, c.want, repairOperators(c.entrypoint))
		assert.NotEqual(t, s.meant(c.meant), s.submitted(c.entrypoint), "before: %s", c.entrypoint)
		assert.Equal(t, s.meant(c.meant), s.submitted(c.want), "after: %s", c.want)
	}
}

func TestDoubtfulEntrypointsHaveNoRepair(t *testing.T) {
	for why, entrypoints := range map[string][]string{
		"a line may hold arguments": {"a\n  data.yaml", "a\nlr=1", "cd x\n  a", "a\n  --lr\n  1", "a\n\n  --lr 1", "a # note\n  --lr 1", "a &&\n  --lr 1"},
		"a failure would be hidden": {"a; b", "a\nb", "a | b", "a & b", "a && cd x; b", "set -e; a && b; a"},
		"it may be an argument":     {"a numpy>=2", "a --n <N> x", "a http://h/?x=1&y=2", "a x&&b", "echo x;y", "a > log"},
		"two shells may be meant":   {"a $V && b", "a `b` && b", "a '&&' b && a", "a '*.csv' && b"},
		"it is for the submitter":   {"a && curl -X POST localhost:15020/quitquitquit", "a && kubectl delete x", "a && ray job list"},
		"it would not arrive":       {"a && b x\\\\y z", "a 'x\n-y' && b", "a\n  --lr 1 # note"},
	} {
		for _, entrypoint := range entrypoints {
			assert.Empty(t, repairOperators(entrypoint), "%s: %q", why, entrypoint)
		}
	}
}

func TestRandomRepairsRunWhatWasMeant(t *testing.T) {
	s, random := newStubs(t), rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	const flag = "\n  --flag"
	repaired := 0
	for range 400 {
		var text string
		for i := range 1 + random.IntN(3) {
			if i > 0 {
				text += pick(" && ", " && ", " &&\n  ", " || ", "; ", "\n", "\n# it's \"so\"\n", " | ")
			}
			text += pick("a", "b", "fail", "V=1 a", "export V=2", "set -e")
			for range random.IntN(3) {
				text += pick(" x", flag, flag, " \\\n y", ` "x y"`, ` 'x "y"'`, ` "it's"`, ` x\ y`, ` \\`, ` "\""`, " ''", " '*'", " *", " ~", " {x,y}", " '{x,y}'", " '#'", " !", " é")
			}
		}
		if after := repairOperators(text); after != "" && after != text {
			repaired++
			require.Equal(t, s.meant(strings.ReplaceAll(text, flag, " --flag")), s.submitted(after), "%s\nbecame\n%s", text, after)
		}
	}
	assert.Greater(t, repaired, 50)
}

func TestTheAdviceOnExpansionsWorks(t *testing.T) {
	s := newStubs(t)
	for _, entrypoint := range []string{`a '$PLACE'`, `a "\$PLACE"`, `bash -c "a '\$PLACE'"`, `a "\$(echo \$PLACE)"`} {
		assert.Equal(t, "cluster a V= [cluster]\nstatus 0\n", s.submitted(entrypoint), entrypoint)
	}
}
