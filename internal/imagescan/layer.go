// Package imagescan reads what is inside images, from a registry or from disk. It streams each layer once, keeps
// only the few entries that matter, and unpacks and runs nothing.
package imagescan

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"raygate.io/raygate/internal/imagelock"
)

// These bound the memory that an image can take.
const (
	maxKeptBytes  = 24 << 20
	entryOverhead = 200
	maxZstdWindow = 32 << 20
	maxFileRead   = 16 << 10
	maxPathLength = 4096
)

var errTooManyEntries = fmt.Errorf("it has more links and programs than fit in %d MiB", maxKeptBytes>>20)

type kind string

const (
	folder  kind = "folder"
	file    kind = "file"
	program kind = "program"
	link    kind = "link"
	// hardLink is gone once the layer is applied.
	hardLink kind = "hardLink"
	whiteout kind = "whiteout"
	opaque   kind = "opaque"
)

// entry is a change that a layer makes. Value is a link's target, or the setting that was read from a file.
type entry struct {
	Path  string `json:"p"`
	Kind  kind   `json:"k"`
	Value string `json:"v,omitzero"`
}

func (e entry) size() int { return len(e.Path) + len(e.Value) + entryOverhead }

var (
	packages = slices.Concat([]string{"ray"}, imagelock.DashboardPackages, imagelock.ServePackages)

	rayVersionLine = regexp.MustCompile(`(?m)^(?:__version__|version) = ["'](\d[\w.+]*)["']`)
	pythonLine     = regexp.MustCompile(`(?m)^#define\s+PY_VERSION\s+"(\d+\.\d+\.\d+)`)
	systemSiteLine = regexp.MustCompile(`(?mi)^include-system-site-packages\s*=\s*(true)`)
)

// setting returns what to read from a file, if anything.
func setting(dir, base string) *regexp.Regexp {
	switch {
	case (base == "_version.py" || base == "__init__.py") && path.Base(dir) == "ray":
		return rayVersionLine
	case base == "patchlevel.h":
		return pythonLine
	case base == "pyvenv.cfg":
		return systemSiteLine
	}
	return nil
}

// tracked reports whether a file or a folder at a path is recorded, so that its absence means something.
// What it picks, and what setting reads, is part of cacheFormat.
func tracked(name string) bool {
	dir, base := path.Dir(name), path.Base(name)
	parent := path.Base(dir)
	switch {
	case strings.Count(name, "/") <= 2, parent == "bin", parent == "sbin", base == "bin", base == "lib", base == "lib64":
		return true
	case slices.Contains(imagelock.Programs, base), slices.Contains(packages, base), setting(dir, base) != nil:
		return true
	case base == "__init__.py":
		return slices.Contains(packages, parent)
	case strings.HasSuffix(parent, "-packages"):
		return strings.HasPrefix(base, "ray-") || strings.HasSuffix(base, ".pth") || strings.HasSuffix(base, ".egg-link")
	}
	return strings.HasSuffix(base, "-packages") || strings.HasPrefix(base, "python") && path.Ext(base) != ".py"
}

// mayLeadToTracked leaves out the many links to libraries, manuals and a package's own files.
func mayLeadToTracked(name string) bool {
	base := path.Base(name)
	return !strings.Contains(name, "-packages/") && !strings.Contains(name, "/share/man/") && !strings.Contains(name, "/terminfo/") &&
		!strings.Contains(name, "/zoneinfo/") && !strings.Contains(base, ".so") && !strings.HasSuffix(base, ".h")
}

// readLayer returns a layer's entries. It reads to the end, which is where a digest is verified.
func readLayer(blob io.Reader) ([]entry, error) {
	buffered := bufio.NewReaderSize(blob, 256<<10)
	var plain io.Reader = buffered
	switch magic, _ := buffered.Peek(4); {
	case bytes.HasPrefix(magic, []byte{0x1f, 0x8b}):
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		plain = unzipped
	case bytes.Equal(magic, []byte{0x28, 0xb5, 0x2f, 0xfd}):
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		defer decoder.Close()
		plain = decoder
	}
	entries, err := readTar(tar.NewReader(plain))
	if err == nil {
		_, err = io.Copy(io.Discard, buffered)
	}
	return entries, err
}

func readTar(archive *tar.Reader) ([]entry, error) {
	var entries []entry
	for kept := 0; kept <= maxKeptBytes; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, err
		}
		e, err := entryOf(header, archive)
		if err != nil {
			return nil, err
		}
		if e.Kind != "" {
			entries, kept = append(entries, e), kept+e.size()
		}
	}
	return nil, errTooManyEntries
}

// entryOf returns the zero entry for what does not matter.
func entryOf(header *tar.Header, content io.Reader) (entry, error) {
	name := path.Join("/", header.Name)
	dir, base := path.Dir(name), path.Base(name)
	switch {
	case name == "/" || len(name) > maxPathLength || len(header.Linkname) > maxPathLength:
	case base == ".wh..wh..opq":
		return entry{Path: dir, Kind: opaque}, nil
	case strings.HasPrefix(base, ".wh."):
		if gone := path.Join(dir, base[len(".wh."):]); tracked(gone) || mayLeadToTracked(gone) {
			return entry{Path: gone, Kind: whiteout}, nil
		}
	case header.Typeflag == tar.TypeSymlink && (tracked(name) || mayLeadToTracked(name)):
		return entry{name, link, header.Linkname}, nil
	case !tracked(name):
	case header.Typeflag == tar.TypeDir:
		return entry{Path: name, Kind: folder}, nil
	case header.Typeflag == tar.TypeLink:
		return entry{name, hardLink, path.Join("/", header.Linkname)}, nil
	default:
		e := entry{Path: name, Kind: file}
		if header.Mode&0o111 != 0 {
			e.Kind = program
		}
		if line := setting(dir, base); line != nil {
			text, err := io.ReadAll(io.LimitReader(content, maxFileRead))
			if match := line.FindSubmatch(text); match != nil {
				e.Value = string(match[1])
			}
			return e, err
		}
		return e, nil
	}
	return entry{}, nil
}
