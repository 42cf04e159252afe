package server

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	// maxReviewBytes fits an UPDATE: two objects at the API server's limit of 3 MiB, and the envelope.
	maxReviewBytes = 7 << 20
	// chunkBytes is the size of a TLS record, and fits most reviews.
	chunkBytes = 16 << 10
)

var (
	errTooLarge   = fmt.Errorf("the AdmissionReview is larger than %d MiB", maxReviewBytes>>20)
	errOverloaded = errors.New("too many requests are waiting")
)

var chunks = sync.Pool{New: func() any { return new([chunkBytes]byte) }}

// body is a request's body, in chunks, so that its memory follows the bytes that have arrived and never the length
// that was declared. The first chunk is free, and the others are charged to a budget.
type body struct {
	budget *semaphore.Weighted
	chunks [][]byte
	size   int
}

// read keeps the first chunk whatever the error, since the answer needs the request's uid.
func (b *body) read(from io.Reader, conn *connection) error {
	for {
		chunk := chunks.Get().(*[chunkBytes]byte)
		n, err := fill(chunk[:], from, conn)
		var refusal error
		switch b.size += n; {
		case b.size > maxReviewBytes:
			refusal = errTooLarge
		case len(b.chunks) > 0 && !b.budget.TryAcquire(chunkBytes):
			refusal = errOverloaded
		}
		if refusal != nil {
			b.keep(1)
			chunks.Put(chunk)
			return refusal
		}
		b.chunks = append(b.chunks, chunk[:n])
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading the body: %w", err)
		}
	}
}

// fill is io.ReadFull, except that it tells the end of a body from one that is cut short, and reports progress.
func fill(chunk []byte, from io.Reader, conn *connection) (filled int, err error) {
	for filled < len(chunk) && err == nil {
		var n int
		n, err = from.Read(chunk[filled:])
		filled += n
		conn.received(n)
	}
	return filled, err
}

// drain reads what is left of a body that was refused. Closing the connection instead would fail the caller's write,
// and it would not see the answer.
func drain(from io.Reader, conn *connection) {
	chunk := chunks.Get().(*[chunkBytes]byte)
	defer chunks.Put(chunk)
	for err := error(nil); err == nil; {
		_, err = fill(chunk[:], from, conn)
	}
}

// keep gives back all but the first count chunks.
func (b *body) keep(count int) {
	for i := count; i < len(b.chunks); i++ {
		if i > 0 {
			b.budget.Release(chunkBytes)
		}
		chunks.Put((*[chunkBytes]byte)(b.chunks[i][:chunkBytes]))
	}
	b.chunks = b.chunks[:min(count, len(b.chunks))]
}

func (b *body) head() []byte { return b.chunks[0] }

// join returns the whole body, and gives back the chunks that it has copied.
func (b *body) join() []byte {
	if len(b.chunks) == 1 {
		return b.head()
	}
	defer b.keep(1)
	return bytes.Join(b.chunks, nil)
}
