package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/platform"
)

// releaseFlag is --kuberay or --kueue. It adds the release that it is given to a list.
type releaseFlag struct {
	product platform.Product
	stated  *[]platform.Target
}

func addReleaseFlags(cmd *cobra.Command, stated *[]platform.Target, otherwise string) {
	for _, product := range []platform.Product{platform.KubeRay, platform.Kueue} {
		f := releaseFlag{product, stated}
		cmd.Flags().Var(f, f.name(), "judge for this release of "+string(product)+" (default: the policy's, else "+otherwise+", else the newest known)")
	}
}

func (f releaseFlag) name() string   { return strings.ToLower(string(f.product)) }
func (f releaseFlag) String() string { return "" }
func (f releaseFlag) Type() string   { return "version" }

func (f releaseFlag) Set(text string) error {
	release, err := f.product.Parse(text)
	*f.stated = append(*f.stated, platform.Target{Product: f.product, Release: release, Source: "--" + f.name(), Stated: true})
	return err
}
