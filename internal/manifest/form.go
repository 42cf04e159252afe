package manifest

import (
	"path/filepath"
	"strings"
)

// Form is what a file's name says of its content.
type Form int

const (
	// Manifest is YAML or JSON.
	Manifest Form = iota
	// TemplateFile is the input of a tool that fills in placeholders.
	TemplateFile
	// Markdown may hold manifests in fenced blocks.
	Markdown
	// Program is text in another language, which may make Ray objects in ways that raygate cannot follow.
	Program
)

var (
	forms = map[string]Form{
		".yaml": Manifest, ".yml": Manifest, ".json": Manifest,
		".tpl": TemplateFile, ".tftpl": TemplateFile, ".j2": TemplateFile, ".template": TemplateFile,
		".tmpl": TemplateFile, ".gotmpl": TemplateFile, ".jinja": TemplateFile, ".jinja2": TemplateFile,
		".md": Markdown, ".markdown": Markdown, ".mdx": Markdown,
	}
	languages = map[string]string{
		".tf": "Terraform", ".tfvars": "Terraform", ".hcl": "Terraform", ".sh": "shell", ".bash": "shell",
		".jsonnet": "Jsonnet", ".libsonnet": "Jsonnet", ".cue": "CUE",
	}
)

// formOf also reports whether the name is one that raygate knows.
func formOf(name string) (Form, bool) {
	ext := strings.ToLower(filepath.Ext(name))
	form, known := forms[ext]
	if languages[ext] != "" || form == TemplateFile && language(name) != "" {
		return Program, true
	}
	// A page's template, such as README.md.gotmpl, is no manifest.
	if form == TemplateFile && forms[strings.ToLower(filepath.Ext(name[:len(name)-len(ext)]))] == Markdown {
		return Markdown, true
	}
	return form, known
}

// language names the language of a Program, or of the one that a template makes, as in start.sh.tpl.
func language(name string) string {
	name = strings.ToLower(name)
	if ext := filepath.Ext(name); forms[ext] == TemplateFile {
		name = strings.TrimSuffix(name, ext)
	}
	return languages[filepath.Ext(name)]
}
