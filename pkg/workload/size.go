package workload

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Three bytes of JSON can make a Go struct of a kilobyte. The limits keep one object under about 100 MiB, and
// lie above what 3 MiB of meaningful items come to.
const (
	maxItems      = 250_000
	maxLargeItems = 50_000
	// An object of this size cannot reach either limit.
	smallObject = 2 * maxLargeItems
)

var largeLists = []string{`"workerGroupSpecs"`, `"containers"`, `"initContainers"`, `"ephemeralContainers"`, `"volumes"`}

var errTooManyItems = errors.New("an object may have at most 250,000 list items, of which 50,000 groups, containers and volumes")

// checkSize leaves faults of syntax to the decoder.
func checkSize(data []byte) error {
	if len(data) <= smallObject {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), options)
	var items, largeItems int64
	var large []bool // for each open list
	for afterLargeKey := false; ; {
		kind := decoder.PeekKind()
		if kind == '"' {
			text, err := decoder.ReadValue()
			if err != nil {
				return nil
			}
			afterLargeKey = slices.Contains(largeLists, string(text))
			continue
		}
		if kind == '[' {
			large = append(large, afterLargeKey)
		} else if kind == ']' && len(large) > 0 {
			_, length := decoder.StackIndex(decoder.StackDepth())
			if items += length; large[len(large)-1] {
				largeItems += length
			}
			large = large[:len(large)-1]
		}
		if items > maxItems || largeItems > maxLargeItems {
			return errTooManyItems
		}
		if _, err := decoder.ReadToken(); err != nil {
			return nil
		}
	}
}
