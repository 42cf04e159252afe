package report

import (
	"fmt"
	"os"
	"strings"
	"unicode/utf16"

	"raygate.io/raygate/internal/manifest"
)

// GitHub tells alerts apart by rule, file and one fingerprint, primaryLocationLineHash. Its upload-sarif action warns of
// every result whose value is not the one that it would compute, so that value is computed here.

// lineHasher remembers one file, since findings come in the order of their files.
type lineHasher struct {
	file   string
	hashes []string
}

// of is empty for a finding that is in no file.
func (h *lineHasher) of(f *Finding) string {
	if f.File != h.file {
		h.file, h.hashes = f.File, nil
		if info, err := os.Stat(f.File); err == nil && info.Mode().IsRegular() {
			if text, err := manifest.ReadFile(f.File); err == nil {
				h.hashes = lineHashes(string(text))
			}
		}
	}
	if f.Line < 1 || f.Line > len(h.hashes) {
		return ""
	}
	return h.hashes[f.Line-1]
}

var hashedText = strings.NewReplacer("\r\n", "\n", "\r", "\n", " ", "", "\t", "")

// lineHashes returns, for each line, a polynomial in the hundred UTF-16 units from its start on, blanks left out, and
// how often that value has come up. After the text come one mark and then zeros.
func lineHashes(text string) []string {
	const length, base, end = 100, 37, 0xffff
	units := append(utf16.Encode([]rune(hashedText.Replace(text))), end)
	size := len(units)
	units = append(units, make([]uint16, length)...)
	var hashes []string
	seen := map[uint64]int{}
	for start := range size {
		if start > 0 && units[start-1] != '\n' {
			continue
		}
		var sum uint64
		for _, unit := range units[start : start+length] {
			sum = sum*base + uint64(unit)
		}
		seen[sum]++
		hashes = append(hashes, fmt.Sprintf("%x:%d", sum, seen[sum]))
	}
	return hashes
}
