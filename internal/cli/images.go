package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/audit"
	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/internal/images"
	"raygate.io/raygate/internal/imagescan"
	"raygate.io/raygate/internal/report"
)

// scanHeadroom keeps a scan far within 128 MiB resident.
const scanHeadroom = 16 << 20

type imagesFlags struct {
	images.Updater
	cluster                           clusterFlags
	policy, lock, namespace, platform string
	from                              []string
	live, check, prune                bool
}

func newImagesCommand() *cobra.Command {
	var f imagesFlags
	cmd := &cobra.Command{
		Use:   "lock [flags] PATH...",
		Short: "Record what is inside the images of Ray objects",
		Long: `Resolve every image of the Ray objects in PATH, or in the live cluster, with your Docker credentials,
and record in raygate.lock which Ray, Python and programs each has. Nothing is unpacked or run.

Exit status: 0 done, 1 an image is missing or not allowed, or --check found a change, 2 could not read an image.`,
		Example: `  raygate images lock .
  raygate images lock --check .
  raygate images lock --cluster
  raygate images lock --from registry.example.com/trainer:v13=trainer.tar job.yaml`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	addPolicyFlag(cmd, &f.policy)
	addLockFlag(cmd, &f.lock)
	f.cluster.register(cmd)
	_ = flags.MarkHidden("secret-keys") // The flag exists, and no Secret is read here.
	flags.BoolVar(&f.live, "cluster", false, "take the Ray objects of the live cluster")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "with --cluster: only the namespace of this `name`")
	flags.StringArrayVar(&f.from, "from", nil, "read an image from an OCI layout or a docker save archive, given as `IMAGE=PATH`")
	flags.StringVar(&f.platform, "platform", "linux/amd64", "the `os/arch` to read of an image that has several")
	flags.StringVar(&f.CacheDir, "cache-dir", "", "the `folder` that remembers layers (default raygate/images in the user's cache folder)")
	flags.BoolVar(&f.Quick, "quick", false, "read only each image's config, and no layer")
	flags.BoolVar(&f.Refresh, "refresh", false, "work every entry out anew, also where the digest is the same")
	flags.BoolVar(&f.check, "check", false, "write nothing, and fail if a tag has moved or is not in the lock")
	flags.BoolVar(&f.prune, "prune", false, "remove the entries of images that the input does not use")
	cmd.MarkFlagsMutuallyExclusive("quick", "refresh")
	cmd.MarkFlagsMutuallyExclusive("check", "prune")
	parent := &cobra.Command{
		Use: "images", Short: "See inside the images of Ray objects", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	parent.AddCommand(cmd)
	return parent
}

func (f *imagesFlags) run(cmd *cobra.Command, paths []string) error {
	used, err := f.collect(cmd, paths)
	if err != nil {
		return err
	}
	if err := f.configure(cmd, used); err != nil {
		return err
	}
	path := lockPath(f.lock, f.policy)
	lock := &imagelock.Lock{Version: imagelock.Version, Images: map[string]*imagelock.Image{}}
	if old, err := loadLock(path, ""); err == nil {
		maps.Copy(lock.Images, old.Images)
	} else if f.check || !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	tuneGC(pacing{headroom: scanHeadroom})
	counts := map[images.Outcome]int{}
	f.Update(ctx, lock, used, func(r images.Result) {
		out := cmd.OutOrStdout()
		if counts[r.Outcome]++; r.Outcome == images.Failed {
			out = cmd.ErrOrStderr()
		} else if f.check && r.Outcome == images.Added {
			r.Outcome = "not locked"
		}
		fmt.Fprintln(out, report.Printable(fmt.Sprintf("%s: %s: %s", r.Key, r.Outcome, r.Detail)))
	})
	if ctx.Err() != nil {
		return errors.New("interrupted, so the lock is as it was")
	}
	return f.finish(cmd, path, lock, used, counts)
}

func (f *imagesFlags) finish(cmd *cobra.Command, path string, lock *imagelock.Lock, used *images.Used, counts map[images.Outcome]int) error {
	changes := counts[images.Added] + counts[images.Moved] + counts[images.Changed]
	if f.check {
		fmt.Fprintf(cmd.OutOrStdout(), "%s checked against %s: %d out of date\n", report.Plural(used.Count(), "image", "images"), report.Printable(path), changes+counts[images.Missing])
	} else if counts[images.Failed]+counts[images.NotAllowed] < used.Count() {
		if f.prune {
			changes += images.Prune(lock, used)
		}
		if err := writeLock(path, lock); err != nil {
			return fmt.Errorf("cannot write the lock: %w", err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s has %s: %d changed\n", report.Printable(path), report.Plural(len(lock.Images), "image", "images"), changes)
	}
	if failed := counts[images.Failed]; failed > 0 {
		return fmt.Errorf("%s could not be read, and what the lock had for them is unchanged", report.Plural(failed, "image", "images"))
	}
	if counts[images.Missing]+counts[images.NotAllowed] > 0 || f.check && changes > 0 {
		return errFindings
	}
	return nil
}

// writeLock replaces the file in one step. A new one is readable by all, like the manifests beside it.
func writeLock(path string, lock *imagelock.Lock) error {
	data, err := lock.Marshal()
	if err != nil {
		return err
	}
	_, absent := os.Stat(path)
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil || absent == nil {
		return err
	}
	return os.Chmod(path, 0o644)
}

func (f *imagesFlags) collect(cmd *cobra.Command, paths []string) (*images.Used, error) {
	switch {
	case !f.live && len(paths) == 0:
		return nil, errors.New("name a file or a folder, - for standard input, or use --cluster")
	case !f.live && (f.namespace != "" || f.cluster != clusterFlags{}):
		return nil, errors.New("--kubeconfig, --context and --namespace need --cluster")
	}
	if err := checkNamespaces(f.namespace); err != nil && f.namespace != "" {
		return nil, err
	}
	p, err := loadPolicy(f.policy)
	if err != nil {
		return nil, err
	}
	used := &images.Used{Policy: p}
	input, err := new(searchFlags).find(cmd, paths, p, findPolicy(f.policy))
	if err == nil {
		err = used.AddFiles(input.Sources)
	}
	if err == nil && f.live {
		err = f.addCluster(cmd, used)
	}
	if printNotes(cmd, used.Notes); err == nil && used.Count() == 0 {
		err = errors.New("found no Ray object with an image")
	} else if err == nil && f.prune && len(used.Notes) > 0 {
		err = errors.New("--prune needs all of the input, and some was passed over")
	}
	return used, err
}

func (f *imagesFlags) addCluster(cmd *cobra.Command, used *images.Used) error {
	client, _, err := f.cluster.client()
	if err != nil {
		return err
	}
	return audit.Each(cmd.Context(), client, f.namespace, func(apiVersion, kind string, data []byte) error {
		used.Add("the cluster", apiVersion, kind, data)
		return nil
	})
}

func (f *imagesFlags) configure(cmd *cobra.Command, used *images.Used) error {
	platform, err := v1.ParsePlatform(f.platform)
	if err != nil || platform.Architecture == "" {
		return fmt.Errorf("--platform is %q, not os/arch", f.platform)
	}
	f.Platform, f.Local = *platform, map[string]string{}
	for _, pair := range f.from {
		ref, path, _ := strings.Cut(pair, "=")
		key := imagelock.Key(ref)
		if key == "" || path == "" {
			return errors.New("--from takes IMAGE=PATH, with the image as the manifests name it")
		} else if !used.Has(key) {
			return fmt.Errorf("--from names %s, which no Ray object in the input uses", key)
		}
		f.Local[key] = path
	}
	// Without a home folder there is no cache.
	if dir, err := os.UserCacheDir(); err == nil && f.CacheDir == "" {
		f.CacheDir = filepath.Join(dir, "raygate", "images")
	}
	// A check compares digests, unless it is asked to doubt the entries too.
	f.Quick = f.Quick || f.check && !f.Refresh
	f.Scanning = func(key string, progress *imagescan.Progress) func() {
		return showScan(cmd.ErrOrStderr(), key, progress)
	}
	return nil
}
