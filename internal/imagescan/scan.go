package imagescan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	"raygate.io/raygate/internal/imagelock"
)

const (
	// parallelLayers is what Docker pulls at once.
	parallelLayers = 3
	// stallTime is how long a registry may send nothing.
	stallTime = time.Minute
)

var errStalled = errors.New("nothing arrived for a minute")

// Image is one whose manifest and config have been read.
type Image struct {
	// Entry has no Files.
	Entry imagelock.Image
	// ID is the config's digest, which a push does not change.
	ID string

	config v1.Config
	layers []layer
}

type layer struct {
	digest v1.Hash
	// size is 0 where it is not known.
	size int64
	// open returns a stream that fails at its end unless it has the digest.
	open func(context.Context) (io.ReadCloser, error)
}

// Progress counts the layers of one image, and the bytes of those that were not cached. It may be read during a scan.
type Progress struct{ Layers, Cached, Done, Bytes, Total atomic.Int64 }

// Scan reads the layers that the cache folder does not have, several at once. An empty name stands for no cache.
func (i *Image) Scan(ctx context.Context, cacheDir string, progress *Progress) (*imagelock.Files, error) {
	store, read := cache(cacheDir), make([][]entry, len(i.layers))
	var kept atomic.Int64
	keep := func(n int, entries []entry) error {
		progress.Done.Add(1)
		for _, e := range entries {
			if kept.Add(int64(e.size())) > maxKeptBytes {
				return errTooManyEntries
			}
		}
		read[n] = entries
		return nil
	}
	progress.Layers.Store(int64(len(i.layers)))
	var missing []int
	for n, l := range i.layers {
		if entries, ok := store.get(l.digest); !ok {
			missing = append(missing, n)
			progress.Total.Add(l.size)
		} else if err := keep(n, entries); err != nil {
			return nil, err
		}
	}
	progress.Cached.Store(progress.Done.Load())
	// The largest layer decides when the scan ends, so it goes first.
	slices.SortStableFunc(missing, func(a, b int) int { return cmp.Compare(i.layers[b].size, i.layers[a].size) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelLayers)
	for _, n := range missing {
		group.Go(func() error {
			entries, err := i.layers[n].read(ctx, &progress.Bytes)
			if err != nil {
				return fmt.Errorf("layer %.12s: %w", i.layers[n].digest.Hex, explain(err))
			}
			if err := store.put(i.layers[n].digest, entries); err != nil {
				return fmt.Errorf("cannot write to the cache; name another folder with --cache-dir: %w", err)
			}
			return keep(n, entries)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	files := &tree{root: node{kind: folder}}
	for n := range read {
		if err := files.apply(read[n]); err != nil {
			return nil, err
		}
		read[n] = nil
	}
	return system{files, i.config}.describe(), nil
}

func (l layer) read(ctx context.Context, count *atomic.Int64) ([]entry, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTime, func() { cancel(errStalled) })
	defer watchdog.Stop()
	blob, err := l.open(ctx)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer blob.Close()
	return readLayer(readerFunc(func(p []byte) (int, error) {
		n, err := blob.Read(p)
		count.Add(int64(n))
		watchdog.Reset(stallTime)
		return n, cmp.Or(context.Cause(ctx), err)
	}))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
