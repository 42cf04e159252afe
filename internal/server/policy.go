package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/wait"

	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/policy"
)

const policyPollInterval = 500 * time.Millisecond

var errEmptyPolicy = errors.New("the file holds no settings; for the built-in policy, write only apiVersion and kind")

// policyFile holds the last good policy. It reads the file again and again rather than watching it, which
// works however the file is replaced: the kubelet swaps a link to its folder.
type policyFile struct {
	path    string
	metrics *metrics
	log     *slog.Logger
	current atomic.Pointer[policy.Policy]
	// good is the text of the current policy.
	good string
	// handled is what was last applied or refused, and seen is what the last poll found.
	handled, seen reading
	// file is the one last read. It stays open so that no file that replaces it can be given its inode.
	file *os.File
}

// reading is a file's text, or why there is none.
type reading struct {
	text, fault string
	// inPlace says that the file has changed since it came to the path, so that its writer may not have finished.
	inPlace bool
}

// loadPolicy takes an empty path to mean the built-in policy.
func loadPolicy(path string, m *metrics, log *slog.Logger) (*policyFile, error) {
	p := &policyFile{path: path, metrics: m, log: log}
	m.policyCurrent.Set(1)
	// An alert on a counter's increase misses a series that starts at 1.
	m.reloads.WithLabelValues("success")
	m.reloads.WithLabelValues("failure")
	if path == "" {
		p.current.Store(policy.Default())
		return p, nil
	}
	p.seen = p.read()
	p.handled = p.seen
	parsed, err := p.parse(p.seen)
	if err != nil {
		p.hold(nil)
		return nil, err
	}
	if settings(p.seen.text) == nil {
		log.Warn("the policy file holds no settings, so the built-in policy applies", "path", path)
	}
	p.apply(parsed, p.seen.text)
	return p, nil
}

func (p *policyFile) run(ctx context.Context) {
	defer p.hold(nil)
	// A pipe would read as empty the second time.
	if info, err := os.Stat(p.path); p.path == "" || err == nil && !info.Mode().IsRegular() {
		return
	}
	wait.UntilWithContext(ctx, func(context.Context) { p.poll() }, policyPollInterval)
}

// poll acts on a change only when it finds it twice, so that a write that is merely under way raises no alarm.
func (p *policyFile) poll() {
	previous := p.seen
	if p.seen = p.read(); p.seen != previous || p.seen == p.handled {
		return
	}
	p.handled = p.seen
	parsed, err := p.parse(p.seen)
	if err == nil {
		err = p.checkWhole(p.seen)
	}
	if err != nil {
		p.log.Error("the policy is broken; keeping the last good one", "error", err)
		p.metrics.policyCurrent.Set(0)
		p.metrics.reloads.WithLabelValues("failure").Inc()
		return
	}
	p.apply(parsed, p.seen.text)
	p.metrics.policyCurrent.Set(1)
	p.metrics.reloads.WithLabelValues("success").Inc()
}

func (p *policyFile) read() reading {
	file, err := os.Open(p.path)
	if err != nil {
		return reading{fault: err.Error()}
	}
	same := p.file != nil && sameFile(p.file, file)
	p.hold(file)
	data, err := io.ReadAll(file)
	if err != nil {
		return reading{fault: err.Error()}
	}
	return reading{text: string(data), inPlace: same && (p.seen.inPlace || p.seen.text != string(data))}
}

// hold keeps a file open in place of the last.
func (p *policyFile) hold(file *os.File) {
	if p.file != nil {
		_ = p.file.Close() // It was only read.
	}
	p.file = file
}

func sameFile(a, b *os.File) bool {
	first, errA := a.Stat()
	second, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func (p *policyFile) parse(r reading) (*policy.Policy, error) {
	if r.fault != "" {
		return nil, fmt.Errorf("reading the policy: %s", r.fault)
	}
	parsed, err := engine.ParsePolicy([]byte(r.text))
	if err != nil {
		return nil, fmt.Errorf("policy %s: %w", p.path, err)
	}
	return parsed, nil
}

func (p *policyFile) apply(parsed *policy.Policy, text string) {
	p.current.Store(parsed)
	p.good = text
	p.log.Info("policy loaded", "path", p.path, "mode", parsed.Mode, "sha256", fmt.Sprintf("%x", sha256.Sum256([]byte(text))))
	for _, slip := range parsed.Slips() {
		p.log.Warn("a custom rule cannot work", "path", p.path, "error", slip)
	}
}

// checkWhole refuses a valid policy that may be only the start of what its writer means to write.
func (p *policyFile) checkWhole(r reading) error {
	if r.text == p.good {
		return nil
	}
	root := settings(r.text)
	if root == nil {
		return fmt.Errorf("policy %s: %w", p.path, errEmptyPolicy)
	}
	// A mapping in braces does not parse until it is closed.
	if !r.inPlace || endsDocument(r.text) || root.Style&yaml.FlowStyle != 0 {
		return nil
	}
	var doubt string
	switch {
	case endsDocument(p.good):
		doubt = "it has lost its end marker"
	case !strings.HasSuffix(r.text, "\n"):
		doubt = "its last line has no line break"
	default:
		doubt = unfinished("", root, settings(p.good))
	}
	if doubt == "" {
		return nil
	}
	return fmt.Errorf(`policy %s may be half written, since %s; if it is whole, add a last line "...", or replace the file by renaming another`, p.path, doubt)
}

// endsDocument reports whether the last line is YAML's marker for the end of a document.
func endsDocument(text string) bool {
	return strings.HasSuffix(strings.TrimRight(text, " \t\r\n"), "\n...")
}

// unfinished says why more of a value may be still to come, or returns "" if stopping here leaves every setting with
// either its old value or its whole new one. In a file that ends with a whole line, only the last entry at each level
// can be cut short, so only that one is followed. The old value is nil if there was none.
func unfinished(path string, node, old *yaml.Node) string {
	switch {
	case node.Style&yaml.FlowStyle != 0 || node.Kind == yaml.AliasNode:
		return ""
	case node.Kind == yaml.MappingNode:
		now := map[string]bool{}
		for i := 0; i < len(node.Content); i += 2 {
			now[node.Content[i].Value] = true
		}
		key, value := node.Content[len(node.Content)-2].Value, node.Content[len(node.Content)-1]
		var oldValue *yaml.Node
		for i := 0; old != nil && old.Kind == yaml.MappingNode && i < len(old.Content); i += 2 {
			switch name := old.Content[i].Value; {
			case !now[name]:
				return fmt.Sprintf("it has lost %s%s", path, name)
			case name == key:
				oldValue = yamldoc.Resolve(old.Content[i+1])
			}
		}
		return unfinished(path+key+".", value, oldValue)
	case node.Kind == yaml.ScalarNode && node.Value != "" && node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0:
		return ""
	case old != nil && sameValue(node, old):
		return ""
	}
	// A list, a block of text and a key without a value can all go on in the next line.
	return fmt.Sprintf("it ends in %s, which has changed and may go on", strings.TrimSuffix(path, "."))
}

func sameValue(a, b *yaml.Node) bool {
	first, _, errA := yamldoc.Value(a)
	second, _, errB := yamldoc.Value(b)
	return errA == nil && errB == nil && reflect.DeepEqual(first, second)
}

// settings returns the top mapping of a valid policy, or nil if the text has none.
func settings(text string) *yaml.Node {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return nil
		}
		if root := document.Content[0]; root.Kind == yaml.MappingNode {
			return root
		}
	}
}
