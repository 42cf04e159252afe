package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/baseline"
	"raygate.io/raygate/internal/lint"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/internal/schema"
	"raygate.io/raygate/pkg/finding"
)

type validateFlags struct {
	input                         inputFlags
	output                        outputFlags
	crds, baseline, writeBaseline string
	noMutate, fix, diff           bool
}

func newValidateCommand() *cobra.Command {
	var f validateFlags
	cmd := &cobra.Command{
		Use:   "validate [flags] PATH...",
		Short: "Check manifests as the cluster would",
		Long: `Check manifests as the cluster would: apply the webhook's mutations in memory, then every rule.
PATH is a file, a folder, or - for standard input. Queues, namespaces, quotas, nodes and the
like anywhere in the input stand in for the cluster, and so does the output of raygate snapshot.

Exit status: 0 clean or warnings only, 1 findings that fail the run, 2 could not run.`,
		Example: `  raygate validate .
  helm template ./chart | raygate validate --fail-on-unchecked -
  raygate validate --render --var TAG=2.54.0 deploy/
  raygate validate --cluster job.yaml
  raygate validate --fix jobs/`,
		RunE: f.run,
	}
	f.input.register(cmd)
	f.output.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.crds, "crds", "", "the `path` of a file or folder with the CRDs to use in place of the built-in ones")
	flags.BoolVar(&f.noMutate, "no-mutate", false, "check the objects as written, for a cluster without the webhook")
	f.input.search.registerReading(cmd)
	flags.BoolVar(&f.input.render, "render", false, "check what the Helm charts and Kustomize overlays render to, with your own helm and kustomize")
	flags.BoolVar(&f.output.failOnUnchecked, "fail-on-unchecked", false, "fail if anything about Ray was passed over, or no Ray object was found")
	flags.BoolVar(&f.fix, "fix", false, "repair what has one safe answer, in place")
	flags.BoolVar(&f.diff, "diff", false, "print what --fix would change, and change nothing")
	flags.StringVar(&f.baseline, "baseline", "", "hide the findings that this `file` records")
	flags.StringVar(&f.writeBaseline, "write-baseline", "", "record today's findings in this `file`")
	flags.StringVar(&f.output.sarif, "sarif", "", "also write the findings to this `file`, as SARIF")
	return cmd
}

func (f *validateFlags) checkUsage(paths []string) error {
	switch {
	case f.baseline != "" && f.writeBaseline != "":
		return errors.New("use either --baseline or --write-baseline")
	case f.diff && f.writeBaseline != "":
		return errors.New("--diff changes nothing, so it does not go with --write-baseline")
	case f.diff && (f.output.format != "text" || f.output.sarif != ""):
		return errors.New("--diff prints a diff, so it does not go with --format or --sarif")
	case f.fix && !f.diff && slices.Contains(paths, "-"):
		return errors.New("--fix cannot write to standard input; use --diff, or name a file")
	}
	return nil
}

func (f *validateFlags) run(cmd *cobra.Command, paths []string) error {
	err := f.checkUsage(paths)
	if err != nil {
		return err
	}
	var accepted *baseline.Baseline
	if f.baseline != "" {
		if accepted, err = baseline.Load(f.baseline); err != nil {
			return err
		}
	}
	linter, sources, err := f.open(cmd, paths)
	if err != nil {
		return err
	}
	r, err := f.check(cmd, linter, sources)
	if err != nil {
		return err
	}
	if f.writeBaseline != "" {
		if accepted, err = baseline.Write(f.writeBaseline, r); err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Recorded %s in %s\n", report.Plural(len(r.Findings), "finding", "findings"), report.Printable(f.writeBaseline))
	}
	if accepted != nil {
		accepted.Filter(r)
	}
	if !f.diff {
		return cmp.Or(f.output.print(cmd, r, linter.Engine.Policy), f.checkCoverage(r))
	}
	fmt.Fprintln(cmd.ErrOrStderr(), r.Summary())
	if r.Fails(finding.Severity(f.output.failOn)) {
		return errFindings
	}
	return f.checkCoverage(r)
}

func (f *validateFlags) checkCoverage(r *report.Report) error {
	if f.output.failOnUnchecked && (r.Objects == 0 || len(r.Unchecked) > 0) {
		return errFindings
	}
	return nil
}

func (f *validateFlags) open(cmd *cobra.Command, paths []string) (*lint.Linter, []*manifest.Source, error) {
	linter, sources, err := f.input.open(cmd, paths)
	if err != nil {
		return nil, nil, err
	}
	if linter.NoMutate = linter.Engine.Policy.Validate.NoMutate; cmd.Flags().Changed("no-mutate") {
		linter.NoMutate = f.noMutate
	}
	if f.crds == "" {
		linter.Schema = schema.For(linter.Platform().KubeRay)
	} else if linter.Schema, err = schema.Load(f.crds); err != nil {
		return nil, nil, fmt.Errorf("--crds: %w", err)
	}
	return linter, sources, nil
}

// check returns the findings that are left after any repairs.
func (f *validateFlags) check(cmd *cobra.Command, linter *lint.Linter, sources []*manifest.Source) (*report.Report, error) {
	fixed := 0
	if f.fix || f.diff {
		written := slices.DeleteFunc(slices.Clone(sources), func(s *manifest.Source) bool { return s.Origin != nil })
		var err error
		if fixed, err = repair(cmd, linter, written, f.diff); err != nil {
			return nil, err
		}
	}
	progress, done := newProgress(cmd.ErrOrStderr(), linter.Now, len(sources))
	defer done()
	r, err := linter.Check(sources, progress)
	r.Unchecked = append(r.Unchecked, f.input.rendered.Unchecked...)
	for _, failure := range f.input.rendered.Failures {
		r.Findings = append(r.Findings, linter.FaultFinding(failure.File, failure.Fault)...)
	}
	if f.diff {
		r.Fixable = fixed
	} else if f.fix {
		r.Fixable, r.Fixed = 0, fixed
	}
	return r, oneLine(err)
}
