package catalog

import (
	"fmt"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/inventory"
)

// LockFile returns the example's lock file, or "" if it has none.
func (e Example) LockFile() string {
	if e.Lock == nil {
		return ""
	}
	data, err := json.Marshal(map[string]any{"version": imagelock.Version, "images": e.Lock}, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		panic(fmt.Sprintf("the lock of %s: %v", e.Rule, err))
	}
	return string(data) + "\n"
}

func (e Example) putLock(store *inventory.Store) error {
	if e.Lock == nil {
		return nil
	}
	lock, err := imagelock.Parse([]byte(e.LockFile()))
	(*state.Store)(store).SetLock(lock)
	return err
}
