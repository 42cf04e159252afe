package imagescan

import (
	"bytes"
	"os"
	"path/filepath"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/natefinch/atomic"
)

// cacheFormat changes whenever a layer would give other entries.
const cacheFormat = "layers-1"

// cache is a folder with the entries of layers, by digest. An empty one keeps nothing.
type cache string

func (c cache) path(digest v1.Hash) string {
	return filepath.Join(string(c), cacheFormat, digest.Algorithm+"-"+digest.Hex+".json")
}

// get takes a damaged file for none.
func (c cache) get(digest v1.Hash) (entries []entry, ok bool) {
	if c == "" {
		return nil, false
	}
	data, err := os.ReadFile(c.path(digest))
	ok = err == nil && json.Unmarshal(data, &entries) == nil
	return entries, ok
}

func (c cache) put(digest v1.Hash, entries []entry) error {
	if c == "" {
		return nil
	}
	data, err := json.Marshal(entries, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(c.path(digest)), 0o700)
	}
	if err != nil {
		return err
	}
	return atomic.WriteFile(c.path(digest), bytes.NewReader(data))
}
