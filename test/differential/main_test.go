// Package differential holds raygate to the programs that it predicts: the API server, and KubeRay's builders and
// validators. Objects are generated from a seed; -seed and -scale explore further than a normal run does.
package differential

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/util/feature"

	"raygate.io/raygate/internal/schema"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/validate"
	"raygate.io/raygate/test/internal/cluster"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of the generated objects")
	scale = flag.Int("scale", 1, "how many times the usual number of objects to generate")

	kube *cluster.Cluster
)

func TestMain(m *testing.M) {
	cluster.Main(m, func(c *cluster.Cluster) error {
		kube = c
		named := metav1.ObjectMeta{Name: "ray"}
		if err := c.Client.Create(context.Background(), &schedulingv1.PriorityClass{ObjectMeta: named}); err != nil {
			return err
		}
		if err := c.Client.Create(context.Background(), &nodev1.RuntimeClass{ObjectMeta: named, Handler: "runc"}); err != nil {
			return err
		}
		// By default raygate takes KubeRay's optional features to be on.
		if err := os.Setenv("ENABLE_WEBHOOKS", "true"); err != nil {
			return err
		}
		return feature.DefaultMutableFeatureGate.Set("AllAlpha=true,AllBeta=true")
	})
}

func newGenerator(t *testing.T) generator {
	return generator{rand.New(rand.NewPCG(*seed, 0)), fixture(t, "options")}
}

// stored returns the object as KubeRay would read it, with the CRD's defaults, or nil if the CRD refuses it.
func stored(s *specimen) []byte {
	data, findings := schema.Builtin().Normalize(s.root)
	if len(findings) > 0 {
		return nil
	}
	return data
}

// judge returns raygate's findings on an object that it may not mutate.
func judge(t *testing.T, s *specimen, data []byte) []finding.Finding {
	t.Helper()
	e := engine.Engine{Policy: policy.Default(), Store: &inventory.Store{}}
	findings := e.Check(engine.Request{APIVersion: "ray.io/v1", Kind: s.root["kind"].(string), Object: data}, engine.Offline{NoMutate: true}).Findings
	for _, f := range findings {
		require.NotEqual(t, validate.InternalError, f.Rule, "%s: %s", s, f.Message)
		require.NotEmpty(t, f.Fix, f.Rule)
		require.False(t, strings.ContainsAny(f.Message+f.Fix, "\r\n") || strings.Contains(f.Message+f.Fix, "%!"), "%+v", f)
	}
	return findings
}

func isError(f finding.Finding) bool { return f.Severity == finding.Error }
