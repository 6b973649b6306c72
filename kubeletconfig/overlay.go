package kubeletconfig

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/release"
)

// Overlay is a part of a kubelet's settings, as an installer's file holds it.
type Overlay struct {
	// Name says where the part is written. It becomes the name of a finding's [Source].
	Name string
	// Fields is some fields of a KubeletConfiguration in YAML or JSON, or empty.
	// They are merged by key, and need no apiVersion or kind.
	Fields []byte
	Flags  []string
	// Unread describes settings that are there and could not be read, such as a
	// shell script. Each becomes a warning.
	Unread []string
	// UnreadFlags names, without dashes, the flags whose values could not be read. Only their names are judged.
	UnreadFlags []string
}

// FromOverlays puts overlays, in order, over a base such as a node's /configz.
//
// With a nil base the result is partial, since the installer has a base of its own
// that is not known. Validate then gives only a warning for what depends on a value that no
// overlay sets, and Effective and NodeConfiguration take the kubelet's defaults for those values.
func FromOverlays(base *Config, overlays ...Overlay) (*Config, error) {
	c := base.clone()
	c.partial = c.partial || base == nil
	c.main.tree = cloneObjects(c.main.tree)
	for _, overlay := range overlays {
		if err := c.addOverlay(overlay); err != nil {
			return nil, fmt.Errorf("reading %s: %w", label(cmp.Or(overlay.Name, "an overlay")), err)
		}
	}
	return c, nil
}

func (c *Config) addOverlay(overlay Overlay) error {
	source := Source{SourceFile, label(overlay.Name)}
	for _, unread := range overlay.Unread {
		c.notes.under(ruleWholeInput).warn("", ReasonNotRead, "%s was not read", label(unread)).
			remedy("check the /configz and the command line of a running node too, since they include its effect").from(source)
	}
	c.size += len(overlay.Fields)
	c.unreadFlags = append(c.unreadFlags, overlay.UnreadFlags...)
	if err := c.addFlags(overlay.Flags); err != nil || len(bytes.TrimSpace(overlay.Fields)) == 0 {
		return err
	}
	documents, err := readDocuments(overlay.Fields)
	if err != nil {
		return err
	}
	tree, isObject := documents[0].Tree.(map[string]any)
	if !isObject || len(documents) > 1 {
		return errors.New("the kubelet's fields must be one document of keys and values")
	}
	c.noteDuplicates(documents[0], source)
	if c.noFile = false; c.merges {
		c.dropIns = append(c.dropIns, layer{source, tree})
	} else {
		c.overlays = append(c.overlays, layer{source, tree})
		mergePatch(c.main.tree, tree)
	}
	return nil
}

// IsPartial reports whether the kubelet has settings beyond these: the base of an
// installer, or a --config or --config-dir whose content was not given.
func (c *Config) IsPartial() bool {
	r := resolver{resolved: &resolved{config: c.clone(), version: release.Latest(), nearest: release.Latest()}, report: &report{}}
	r.readFlags()
	return r.isPartial()
}

func (r *resolved) isPartial() bool { return r.config.partial || len(r.unreadFiles()) > 0 }

// unreadFiles returns the flags that name settings which the configuration lacks.
func (r *resolved) unreadFiles() (flags []string) {
	if r.hasFlag("config") && r.config.noFile {
		flags = append(flags, "--config")
	}
	if r.hasFlag("config-dir") && !r.config.merges {
		flags = append(flags, "--config-dir")
	}
	return flags
}

// softenIfOpen turns an error into a warning if it depends on a value that a partial configuration does not set.
func (r *resolved) softenIfOpen(d *draft) {
	open := slices.DeleteFunc(slices.Clone(d.reads), func(path string) bool { return r.sourceOf(path).Kind != SourceDefault })
	if d.Source.Kind == SourceDefault {
		open = append([]string{d.Path}, open...)
	}
	if len(open) > 0 {
		d.Severity = SeverityWarning
		d.Problem += ", unless the rest of the node's settings change " + strings.Join(open, " or ")
	}
}
