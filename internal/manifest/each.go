package manifest

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// batchBytes is how much text a worker takes at a time: enough to make handing it over cheap.
const batchBytes = 32 << 10

type batch[T any] struct {
	chunks  []*Chunk
	results chan []T
}

// Each calls work for every chunk of the sources, on all cores, and then emit with each result, in the order
// of the input. Only a few batches of chunks are in memory at a time. Every source has at least one chunk.
func Each[T any](sources []*Source, work func(*Chunk) T, emit func(*Chunk, T) error) error {
	workers := runtime.GOMAXPROCS(0)
	todo, ordered := make(chan batch[T], 2*workers), make(chan batch[T], 4*workers)
	group, ctx := errgroup.WithContext(context.Background())
	group.Go(func() error {
		defer close(todo)
		defer close(ordered)
		return inBatches(sources, func(chunks []*Chunk) bool {
			b := batch[T]{chunks, make(chan []T, 1)}
			select {
			case ordered <- b:
				todo <- b
				return true
			case <-ctx.Done():
				return false
			}
		})
	})
	for range workers {
		group.Go(func() error {
			for b := range todo {
				results := make([]T, len(b.chunks))
				for i, chunk := range b.chunks {
					results[i] = work(chunk)
				}
				b.results <- results
			}
			return nil
		})
	}
	group.Go(func() error {
		for b := range ordered {
			for i, result := range <-b.results {
				if err := emit(b.chunks[i], result); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return group.Wait()
}

func inBatches(sources []*Source, yield func([]*Chunk) bool) error {
	var chunks []*Chunk
	size, more := 0, true
	for _, source := range sources {
		err := source.read(func(chunk *Chunk) bool {
			chunks = append(chunks, chunk)
			if size += len(chunk.Raw); size >= batchBytes {
				more = yield(chunks)
				chunks, size = nil, 0
			}
			return more
		})
		if err != nil || !more {
			return err
		}
	}
	yield(chunks)
	return nil
}
