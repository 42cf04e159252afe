//go:build e2e

package why

import (
	"encoding/json"
	"os/exec"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/test/internal/cluster"
)

// result is the JSON output, as docs/why.md gives it.
type result struct {
	Objects []answer
	Checked int
	Unseen  []string
}

type answer struct {
	Kind, Namespace, Name, State, Cause, Summary, Rule, Field, Fix string

	IdleGPUs int
	Short    []struct{ Resource, Flavor, Amount string }
	Evidence []struct{ Source, Text string }
	Chain    []struct{ Kind, Name, Status string }
	Findings []struct{ Rule string }
	Denials  []struct{ Reason, Message string }
}

type output struct {
	stdout, stderr string
	status         int
}

// run runs `raygate why` with an account's credentials.
func (s space) run(t require.TestingT, account *cluster.Account, args ...string) output {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(s.t.Context(), raygate.Binary, append([]string{"why", "--kubeconfig", account.Kubeconfig}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = kube.Scope.Dir, &stdout, &stderr
	err := cmd.Run()
	require.NotNil(t, cmd.ProcessState, err)
	return output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (s space) ask(t require.TestingT, account *cluster.Account, args ...string) (result, output) {
	out := s.run(t, account, append(args, "-o", "json")...)
	var r result
	require.NoError(t, json.Unmarshal([]byte(out.stdout), &r), out.stderr)
	assert.Empty(t, out.stderr)
	return r, out
}

// want is what the answer for an object must be.
type want struct {
	state, cause, field string
	// says is a part of the summary, the fix or the evidence.
	says string
	// short is an amount and a resource.
	short string
	idle  int
	// rule explains the cause to an administrator, and adminField is the field if the rule gives a closer one.
	rule, adminField string
	// tenantSees is the state and the cause where a tenant's rights show less.
	tenantSees string
}

// expect waits until an account is given the answer.
func (s space) expect(account *cluster.Account, object string, w want) (a answer) {
	s.t.Helper()
	if account == tenant && w.tenantSees != "" {
		w.state, w.cause, _ = strings.Cut(w.tenantSees, " ")
	} else if account != tenant && w.adminField != "" {
		w.field = w.adminField
	}
	s.eventually(func(t *assert.CollectT) {
		r, out := s.ask(t, account, "-n", s.name, object)
		require.Len(t, r.Objects, 1)
		a = r.Objects[0]
		require.Equal(t, w.state+" "+w.cause, a.State+" "+a.Cause, out.stdout)
		said := a.Summary + "\n" + a.Fix
		for _, e := range a.Evidence {
			said += "\n" + e.Text
		}
		assert.Contains(t, said, w.says)
		assert.Equal(t, w.field, a.Field)
		assert.Equal(t, w.idle, a.IdleGPUs)
		var short []string
		for _, s := range a.Short {
			short = append(short, s.Amount+" "+s.Resource)
		}
		assert.Equal(t, w.short, strings.Join(short, ", "))
		assert.Equal(t, map[bool]int{true: 0, false: 1}[w.cause == ""], out.status)
		if account == kube.Account {
			assert.Equal(t, w.rule, a.Rule)
			assert.Empty(t, r.Unseen)
		}
	})
	return a
}
