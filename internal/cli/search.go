package cli

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"raygate.io/raygate/internal/ignore"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/pkg/policy"
)

// searchFlags say which files are read, and how.
type searchFlags struct {
	asFound                      bool
	stdinName                    string
	exclude, variables, envFiles []string
}

func (f *searchFlags) registerExclude(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.exclude, "exclude", nil, "pass over what matches this `pattern`, written as in .gitignore (repeatable)")
}

// registerReading adds the flags that only validate has.
func (f *searchFlags) registerReading(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.asFound, "skip-unrelated", false, "treat named files like those in a folder: skip patches and unrelated YAML, and take placeholders as unknown")
	flags.StringVar(&f.stdinName, "stdin-filename", "", "the `name` of the file that standard input stands for")
	flags.StringArrayVar(&f.variables, "var", nil, "fill in a placeholder, given as `NAME=VALUE` (repeatable)")
	flags.StringArrayVar(&f.envFiles, "env-file", nil, "fill in placeholders from this `file` of NAME=VALUE lines (repeatable)")
}

// find returns the input behind paths. The policy's patterns are relative to its file.
func (f *searchFlags) find(cmd *cobra.Command, paths []string, p *policy.Policy, policyFile string) (manifest.Input, error) {
	if f.stdinName != "" && !slices.Contains(paths, "-") {
		return manifest.Input{}, errors.New("--stdin-filename needs - among the paths")
	}
	search := manifest.Search{AsFound: f.asFound, StdinName: f.stdinName}
	var err error
	if search.Exclude, err = patternsIn(filepath.Dir(policyFile), p.Validate.Exclude); err != nil {
		return manifest.Input{}, fmt.Errorf("%s: validate.exclude: %w", policyFile, err)
	}
	if search.ExcludeAlways, err = patternsIn(".", f.exclude); err != nil {
		return manifest.Input{}, fmt.Errorf("--exclude: %w", err)
	}
	if search.Variables, err = f.readVariables(); err != nil {
		return manifest.Input{}, oneLine(err)
	}
	input, err := search.Run(paths, cmd.InOrStdin())
	return input, oneLine(err)
}

func patternsIn(dir string, patterns []string) (ignore.Rules, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return ignore.Parse(dir, patterns)
}

// readVariables lets a later file overrule an earlier one, and --var all of them.
func (f *searchFlags) readVariables() (map[string]string, error) {
	variables := map[string]string{}
	for _, path := range f.envFiles {
		data, err := manifest.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("--env-file: %w", err)
		}
		text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // What does not decode is replaced.
		read, err := godotenv.UnmarshalBytes(text)
		if _, unnamed := read[""]; err != nil || unnamed || bytes.IndexByte(text, 0) >= 0 {
			// The library's own message quotes the file, secrets and all.
			return nil, fmt.Errorf("--env-file: %s is not a list of NAME=VALUE lines; look for a line without =, or a quote that is not closed", path)
		}
		maps.Copy(variables, read)
	}
	for _, variable := range f.variables {
		name, value, ok := strings.Cut(variable, "=")
		if !ok || name == "" {
			return nil, errors.New("--var takes NAME=VALUE")
		}
		variables[name] = value
	}
	return variables, nil
}

// oneLine keeps a line break in the name of a file from starting a line of the error.
func oneLine(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(report.Printable(err.Error()))
}
