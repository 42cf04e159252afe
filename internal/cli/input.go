package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"raygate.io/raygate/internal/lint"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/render"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/policy"
)

// loadPolicy reads the named policy file, else the default one, else returns the built-in policy.
// Each line of an error starts with the file's name.
func loadPolicy(path string) (*policy.Policy, error) {
	if path = findPolicy(path); path == "" {
		return policy.Default(), nil
	}
	data, err := manifest.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	p, err := engine.ParsePolicy(data)
	if err != nil {
		return nil, errors.New(path + ": " + strings.ReplaceAll(err.Error(), "\n", "\n"+path+": "))
	}
	return p, nil
}

func addPolicyFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "policy", "", "the policy `file` (default: the nearest "+defaultPolicyFile+" up to the repository's root, else the built-in policy)")
}

// inputFlags are the flags that validate and mutate share.
type inputFlags struct {
	policy, queue, namespace string
	lock                     string
	live, render             bool
	search                   searchFlags
	// rendered is set by open.
	rendered render.Result
	cluster  clusterFlags
	releases []platform.Target
}

func (f *inputFlags) register(cmd *cobra.Command) {
	cmd.Args = func(_ *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			return errors.New("name a file or a folder, or - for standard input")
		}
		return nil
	}
	addPolicyFlag(cmd, &f.policy)
	addLockFlag(cmd, &f.lock)
	f.search.registerExclude(cmd)
	f.cluster.register(cmd)
	cmd.Flags().BoolVar(&f.live, "cluster", false, "take the platform and context from the live cluster")
	cmd.Flags().StringVarP(&f.namespace, "namespace", "n", "", "the `name` of the namespace of objects that name none (default: with --cluster the kubeconfig's, else default)")
	cmd.Flags().StringVar(&f.queue, "queue", "", "the `name` of every namespace's default LocalQueue")
	addReleaseFlags(cmd, &f.releases, "a pin in the input")
}

// open finds the sources, and returns a linter that has surveyed them.
func (f *inputFlags) open(cmd *cobra.Command, paths []string) (*lint.Linter, []*manifest.Source, error) {
	linter := &lint.Linter{Engine: engine.Engine{Store: &inventory.Store{}}, Now: time.Now()}
	var err error
	if linter.Engine.Policy, err = loadPolicy(f.policy); err != nil {
		return nil, nil, err
	}
	lock, err := loadLock(f.lock, f.policy)
	if err != nil {
		return nil, nil, err
	}
	(*state.Store)(linter.Engine.Store).SetLock(lock)
	if f.queue != "" {
		if len(validation.IsDNS1123Subdomain(f.queue))+len(validation.IsValidLabelValue(f.queue)) > 0 {
			return nil, nil, fmt.Errorf("--queue %q is not a queue name: use at most 63 lower-case letters, digits, '-' and '.'", f.queue)
		}
		linter.Engine.Store.SetDefaultQueue(f.queue)
	}
	(*state.Store)(linter.Engine.Store).SetReleases(f.releases)
	if linter.Namespace = f.namespace; f.namespace != "" {
		err = checkNamespaces(f.namespace)
	}
	if f.live && err == nil {
		err = f.cluster.attach(cmd, linter)
	} else if f.cluster != (clusterFlags{}) {
		err = cmp.Or(err, errors.New("--kubeconfig, --context and --secret-keys need --cluster"))
	}
	if err != nil {
		return nil, nil, err
	}
	policyFile := findPolicy(f.policy)
	input, err := f.search.find(cmd, paths, linter.Engine.Policy, policyFile)
	if err != nil {
		return nil, nil, err
	}
	if charts := listedCharts(linter.Engine.Policy, policyFile); !f.render {
		f.rendered = render.Skip(&input, charts)
	} else if f.rendered, err = render.Run(cmd.Context(), &input, charts); err != nil {
		return nil, nil, oneLine(err)
	}
	return linter, f.rendered.Sources, oneLine(linter.Survey(f.rendered.Sources))
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

// addChoice adds such a flag, with its completion. The first word is the default.
func addChoice(cmd *cobra.Command, value *string, name, usage string, allowed ...string) {
	*value = allowed[0]
	cmd.Flags().Var(choice{value, allowed}, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice) Set(word string) error {
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = word
	return nil
}
