package imagescan

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// maxLinks is Linux's bound on the links in one lookup.
const maxLinks = 40

// node is a tracked part of an image's file system.
type node struct {
	kind     kind
	value    string
	children map[string]*node
}

// tree is the file system that layers add up to.
type tree struct {
	root node
	size int
}

// apply adds the next layer. Its whiteouts hide only what lower layers hold, wherever they stand in the archive.
func (t *tree) apply(entries []entry) error {
	for _, e := range entries {
		switch e.Kind {
		case opaque:
			if n := t.plain(e.Path); n != nil {
				n.children = nil
			}
		case whiteout:
			if parent, _ := t.resolve(path.Dir(e.Path)); parent != nil {
				delete(parent.children, path.Base(e.Path))
			}
		}
	}
	for _, e := range entries {
		if e.Kind != opaque && e.Kind != whiteout {
			t.add(e)
		}
		if t.size > maxKeptBytes {
			return errTooManyEntries
		}
	}
	return nil
}

func (t *tree) add(e entry) {
	n := &node{kind: e.Kind, value: e.Value}
	if e.Kind == hardLink {
		// Nothing is known of a target that is not tracked, except that it exists.
		*n = *cmp.Or(t.plain(e.Value), &node{kind: program})
		n.children = nil
	}
	parent := &t.root
	_, dir := t.resolve(path.Dir(e.Path))
	for name := range strings.SplitSeq(strings.TrimPrefix(dir, "/"), "/") {
		if name != "" {
			parent = t.put(parent, name, &node{kind: folder})
		}
	}
	t.put(parent, path.Base(e.Path), n)
}

// put replaces a child, except that a folder merges with a folder.
func (t *tree) put(parent *node, name string, n *node) *node {
	old := parent.children[name]
	if old != nil && old.kind == folder && n.kind == folder {
		return old
	}
	if old == nil {
		t.size += entry{Path: name, Value: n.value}.size()
	}
	if parent.children == nil {
		parent.children = map[string]*node{}
	}
	parent.children[name] = n
	return n
}

// plain looks a path up without following a link at its end.
func (t *tree) plain(name string) *node {
	if name == "/" {
		return &t.root
	}
	if parent, _ := t.resolve(path.Dir(name)); parent != nil {
		return parent.children[path.Base(name)]
	}
	return nil
}

// resolve follows all links, and returns the path that they lead to. The node is nil if nothing is recorded there.
func (t *tree) resolve(name string) (*node, string) {
	nodes, at, rest := []*node{&t.root}, "/", name
	for links := 0; rest != ""; {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		switch n := nodes[len(nodes)-1].children[step]; {
		case step == "" || step == ".":
		case step == "..":
			nodes, at = nodes[:max(1, len(nodes)-1)], path.Dir(at)
		case n == nil:
			return nil, path.Join(at, step, rest)
		case n.kind != link:
			nodes, at = append(nodes, n), path.Join(at, step)
		case links == maxLinks:
			return nil, name
		default:
			if links, rest = links+1, n.value+"/"+rest; path.IsAbs(n.value) {
				nodes, at = nodes[:1], "/"
			}
		}
	}
	return nodes[len(nodes)-1], at
}

// names lists a folder in order.
func (t *tree) names(dir string) []string {
	if n, _ := t.resolve(dir); n != nil {
		return slices.Sorted(maps.Keys(n.children))
	}
	return nil
}

// has reports whether there is a file at a path. A link to a file that is not tracked is taken to be whole.
func (t *tree) has(name string) bool {
	n, target := t.resolve(name)
	return n != nil && n.kind != folder || n == nil && t.plain(name) != nil && !tracked(target)
}

// runs is has for a file that can be executed.
func (t *tree) runs(name string) bool {
	n, _ := t.resolve(name)
	return t.has(name) && (n == nil || n.kind == program)
}

// setting returns what was read from a file.
func (t *tree) setting(name string) string {
	if n, _ := t.resolve(name); n != nil {
		return n.value
	}
	return ""
}

func (n *node) walk(dir string, visit func(dir string, n *node)) {
	visit(dir, n)
	for name, child := range n.children {
		if child.kind == folder {
			child.walk(dir+"/"+name, visit)
		}
	}
}
