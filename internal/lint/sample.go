package lint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"raygate.io/raygate/internal/placeholder"
	"raygate.io/raygate/pkg/finding"
)

// shape is the kind of value that a field takes. Shapes are tried in this order until the schema accepts one.
type shape int

const (
	word shape = iota
	number
	boolean
	// absent is for lists, mappings and choices, which have no sample that stands for all of them.
	absent
	// spelled is for a number or a boolean where a string belongs. What was meant is known.
	spelled
)

// unknown is a field whose value is not known: a placeholder, or what the schema refuses.
type unknown struct {
	placeholder.Field
	steps []finding.Step
	shape shape
	// refused marks a value that holds no placeholder.
	refused bool
}

// key returns the name of the field, or of the list that holds it.
func (u *unknown) key() string {
	for _, step := range slices.Backward(u.steps) {
		if step.Index < 0 {
			return step.Key
		}
	}
	return ""
}

// labels reports whether a message that quotes the value may only be saying which part of the object it means.
func (u *unknown) labels() bool {
	return !u.InKey && (u.Holder != placeholder.Strict || slices.Contains([]string{"name", "generateName", "groupName"}, u.key()))
}

// worlds is how many sets of samples an object is judged with: small numbers, large ones, and a mixture.
const worlds = 3

// sampler makes up values for unknown fields. Within a world, one placeholder always gets the same.
type sampler struct {
	ids map[string]int
	// labels and others map each word that was made up to its placeholder.
	labels, others map[string]string
}

func newSampler() *sampler {
	return &sampler{ids: map[string]int{}, labels: map[string]string{}, others: map[string]string{}}
}

func (s *sampler) id(mark string) int {
	if name := placeholder.Name(mark); name != "" {
		mark = name
	}
	if _, ok := s.ids[mark]; !ok {
		s.ids[mark] = len(s.ids)
	}
	return s.ids[mark]
}

func (s *sampler) large(mark string, world int) bool {
	return world == 1 || world == 2 && s.id(mark)%2 == 1
}

func (s *sampler) digits(mark string, world int) string {
	if s.large(mark, world) {
		return "4096"
	}
	return "1"
}

func (s *sampler) word(u *unknown, mark string, world int) string {
	words, class := s.others, 'q'
	if u.labels() {
		words, class = s.labels, 'x'
	}
	sample := fmt.Sprintf("z%c%c%dz", class, 'a'+world, s.id(mark))
	if _, ok := words[sample]; !ok {
		words[sample] = mark
	}
	return sample
}

// value returns a sample for a field, or nil to leave it out.
func (s *sampler) value(u *unknown, world int) any {
	fill := func(with func(mark string) string) string {
		if u.refused {
			return with(string(u.Path))
		}
		return u.Replace(with)
	}
	switch key := u.key(); {
	case u.shape == spelled:
		return u.Text
	case u.shape == absent:
		return nil
	case u.shape == boolean:
		return fill(func(mark string) string { return s.digits(mark, world) })[0] != '1'
	case u.shape == number:
		text := fill(func(mark string) string { return s.digits(mark, world) })
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return text
		} else if strings.Contains(key, "memory") || strings.Contains(key, "storage") || key == "sizeLimit" {
			return text + "Gi"
		}
		return n
	case u.InKey && world == 1 && (strings.Contains(string(u.Path), ".limits") || strings.Contains(string(u.Path), ".requests")):
		return "nvidia.com/gpu"
	case world > 0 && !u.InKey && (u.Holder == placeholder.Embedded || u.Holder == placeholder.Shell && key != "entrypoint"):
		// No schema tells whether these want a word or a number.
		return fill(func(mark string) string { return s.digits(mark, world%2) })
	}
	return fill(func(mark string) string { return s.word(u, mark, world) })
}

// with returns a copy of an object in which the unknown fields have the given values.
func with(object map[string]any, unknowns []*unknown, value func(*unknown) any) map[string]any {
	object = runtime.DeepCopyJSON(object)
	// Backwards, a key is renamed only after all that lies below it has been set.
	for _, u := range slices.Backward(unknowns) {
		var parent any = object
		for _, step := range u.steps[:len(u.steps)-1] {
			parent = child(parent, step)
		}
		last, sample := u.steps[len(u.steps)-1], value(u)
		switch parent := parent.(type) {
		case []any:
			if last.Index >= 0 && last.Index < len(parent) {
				parent[last.Index] = sample
			}
		case map[string]any:
			old := parent[last.Key]
			if delete(parent, last.Key); u.InKey && sample != nil {
				parent[fmt.Sprint(sample)] = old
			} else if sample != nil {
				parent[last.Key] = sample
			}
		}
	}
	return object
}

func child(parent any, step finding.Step) any {
	switch parent := parent.(type) {
	case map[string]any:
		return parent[step.Key]
	case []any:
		if step.Index >= 0 && step.Index < len(parent) {
			return parent[step.Index]
		}
	}
	return nil
}

func valueAt(object map[string]any, field finding.Path) any {
	var value any = object
	for _, step := range field.Steps() {
		value = child(value, step)
	}
	return value
}

// restoring puts the placeholders back in the place of the words that were made up for them.
func restoring(words ...map[string]string) *strings.Replacer {
	var pairs []string
	for _, w := range words {
		for sample, mark := range w {
			pairs = append(pairs, sample, mark)
		}
	}
	return strings.NewReplacer(pairs...)
}
