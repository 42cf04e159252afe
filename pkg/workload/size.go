package workload

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// size is a kind of thing of which an object may have only so many.
type size int

const (
	unlimited size = iota
	listItems
	largeItems
	amounts
	startParams
	imageBytes
	mapEntries
)

// Three bytes of JSON can make a Go struct of a kilobyte, and quantities, options and images are slow to read.
// The limits bound the memory and time for one object, and are hundreds of times what real objects have.
var limits = [...]struct {
	most int64
	what string
}{
	listItems:   {40_000, "list items"},
	largeItems:  {10_400, "groups, containers and volumes"},
	amounts:     {10_400, "resource requests and limits"},
	startParams: {10_400, "entries in rayStartParams"},
	imageBytes:  {256 << 10, "bytes of image references"},
	mapEntries:  {100_000, "fields"},
}

// An object of this size cannot reach any limit.
const smallObject = 30_000

var sizeUnder = map[string]size{
	`"workerGroupSpecs"`: largeItems, `"containers"`: largeItems, `"initContainers"`: largeItems, `"ephemeralContainers"`: largeItems,
	`"volumes"`: largeItems, `"requests"`: amounts, `"limits"`: amounts, `"overhead"`: amounts, `"rayStartParams"`: startParams,
	`"image"`: imageBytes, `"reference"`: imageBytes,
}

// checkSize leaves faults of syntax to the decoder.
func checkSize(data []byte) error {
	if len(data) <= smallObject {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), options)
	var counts [len(limits)]int64
	var open []size // for each list and mapping that is open
	for next := unlimited; ; {
		kind := decoder.PeekKind()
		_, length := decoder.StackIndex(decoder.StackDepth())
		if kind == '"' {
			text, err := decoder.ReadValue()
			if err != nil {
				return nil
			}
			if next == imageBytes {
				counts[imageBytes] += int64(len(text))
			}
			next = sizeUnder[string(text)]
			continue
		}
		if _, err := decoder.ReadToken(); err != nil {
			return nil
		}
		switch kind {
		case '[', '{':
			open, next = append(open, next), unlimited
		case ']':
			counts[listItems] += length
			counts[open[len(open)-1]] += length
			open = open[:len(open)-1]
		case '}':
			counts[mapEntries] += length / 2
			counts[open[len(open)-1]] += length / 2
			open = open[:len(open)-1]
		}
		for s := listItems; s <= mapEntries; s++ {
			if counts[s] > limits[s].most {
				return fmt.Errorf("an object may have at most %d %s", limits[s].most, limits[s].what)
			}
		}
	}
}
