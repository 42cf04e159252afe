package rayversion

import "sync"

// memoSize bounds the memo. A fleet uses a few images, and parsing one costs more than most rules together.
const memoSize = 1024

var images memo

// memo remembers parsed image references, and starts afresh when it is full.
type memo struct {
	mu      sync.RWMutex
	entries map[string]Image
}

func (m *memo) get(ref string, parse func(string) (Image, error)) (Image, error) {
	m.mu.RLock()
	image, ok := m.entries[ref]
	m.mu.RUnlock()
	if ok {
		return image, nil
	}
	image, err := parse(ref)
	if err != nil {
		return image, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil || len(m.entries) >= memoSize {
		m.entries = map[string]Image{}
	}
	m.entries[ref] = image
	return image, nil
}
