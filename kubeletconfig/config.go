// Package kubeletconfig tells whether a kubelet will start on a configuration,
// and what the node will declare, before that node exists.
//
// [Parse] reads a file and its drop-ins into a [Config], which belongs to no
// release yet, and [Config.WithFlags] adds the command line. [Config.Validate]
// judges it as the kubelet of one of [Releases] would, [Config.Effective] gives
// the values that kubelet would run with, [Config.NodeConfiguration] feeds
// feature discovery, and [Config.Registration] gives its Node.
//
// What only the host can tell is not judged, such as whether files, sockets and
// cgroups exist. Reservations are held against the machine only with [OnMachine].
package kubeletconfig

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"reflect"
	"slices"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/generic"
	"github.com/nodefit/nodefit/internal/text"
)

// MaxSize is the most bytes that a configuration, its drop-ins and its flags may have together.
const MaxSize = 1 << 20

var errTooLarge = errors.New("the kubelet configuration is larger than 1 MiB, drop-ins and flags included")

// Config is a kubelet's configuration as it was written, layer by layer. It is
// immutable. The zero value, and nil, stand for a file that sets nothing.
// To compare or to store one, use the [Settings] that [Config.Effective] returns.
type Config struct {
	main layer
	// overlays have been merged into main, and are kept to tell each value's source.
	overlays []layer
	dropIns  []layer
	// merges is true if the kubelet has a drop-in directory, even an empty one.
	merges            bool
	args, unreadFlags []string
	// noFile is true for a kubelet without --config, which has older defaults.
	noFile  bool
	partial bool
	size    int
	// notes are the findings that hold for every release.
	notes report
}

// layer is one file's settings, as they were written.
type layer struct {
	source Source
	tree   map[string]any
}

// clone returns a copy that may be appended to.
func (c *Config) clone() *Config {
	if c == nil {
		return &Config{}
	}
	copied := *c
	copied.overlays, copied.dropIns, copied.args = slices.Clip(c.overlays), slices.Clip(c.dropIns), slices.Clip(c.args)
	copied.unreadFlags, copied.notes.drafts = slices.Clip(c.unreadFlags), slices.Clip(c.notes.drafts)
	return &copied
}

// Parse reads a KubeletConfiguration in YAML or JSON: alone, in a kubeadm file
// of several documents, in the kubelet-config ConfigMap, or as /configz prints
// it. Drop-ins apply in the order given.
//
// It fails on what no release could read: bad syntax, a missing apiVersion or
// kind, a repeated key in a drop-in, more than [MaxSize] bytes, or nesting
// beyond 200 levels. Everything else is left to [Config.Validate].
func Parse(data []byte, dropIns ...[]byte) (*Config, error) {
	size := len(data)
	for _, dropIn := range dropIns {
		size += len(dropIn)
	}
	if size > MaxSize {
		return nil, errTooLarge
	}
	c := &Config{size: size}
	if err := c.readMain(data); err != nil {
		return nil, err
	}
	for i, dropIn := range dropIns {
		if err := c.readDropIn(fmt.Sprint(i+1), dropIn); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// ParseFS is [Parse] with the drop-ins of a directory, as --config-dir names
// it: the *.conf files at any depth, in lexical order. Other files get a
// warning, since the kubelet passes them over.
func ParseFS(data []byte, dropInDir fs.FS) (*Config, error) {
	if generic.IsNil(dropInDir) {
		return nil, errors.New("the drop-in directory is nil")
	}
	c, err := Parse(data)
	if err != nil {
		return nil, err
	}
	c.merges = true
	err = fs.WalkDir(dropInDir, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			return err
		case path.Ext(name) != ".conf":
			c.notes.under(ruleDropIns).warn("", ReasonIgnored, "the kubelet passes over %s", text.Quote(name)).
				remedy("end a drop-in's name in .conf").from(Source{SourceDropIn, text.Printable(name)})
			return nil
		}
		dropIn, err := readAtMost(dropInDir, name, MaxSize-c.size+1)
		if err != nil {
			return err
		}
		if c.size += len(dropIn); c.size > MaxSize {
			return errTooLarge
		}
		return c.readDropIn(text.Printable(name), dropIn)
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

func readAtMost(fsys fs.FS, name string, limit int) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)))
	return data, errors.Join(err, file.Close())
}

// FromStruct takes a configuration that is held in Go: a [Settings], the
// KubeletConfiguration of k8s.io/kubelet/config/v1beta1, or anything else that
// marshals to the same JSON. It needs no apiVersion or kind.
func FromStruct(config any, dropIns ...[]byte) (*Config, error) {
	data, err := json.Marshal(config)
	if err != nil {
		return nil, fmt.Errorf("encoding the kubelet configuration: %w", err)
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(data, &members) != nil || members == nil {
		return nil, fmt.Errorf("a %T is nil or is not a kubelet configuration", config)
	}
	for key, value := range map[string]string{"apiVersion": configAPIVersion, "kind": configKind} {
		if members[key] == nil {
			members[key] = json.RawMessage(`"` + value + `"`)
		}
	}
	restoreEmpty(members, reflect.Indirect(reflect.ValueOf(config)))
	if data, err = json.Marshal(members); err != nil {
		return nil, fmt.Errorf("encoding the kubelet configuration: %w", err)
	}
	return Parse(data, dropIns...)
}

// restoreEmpty undoes omitempty, since an empty list or map turns a default off.
func restoreEmpty(members map[string]json.RawMessage, config reflect.Value) {
	for i := 0; config.Kind() == reflect.Struct && i < config.NumField(); i++ {
		key := decode.JSONKey(config.Type().Field(i))
		empty := map[reflect.Kind]string{reflect.Slice: "[]", reflect.Map: "{}"}[config.Field(i).Kind()]
		if empty != "" && key != "" && key != "-" && members[key] == nil && !config.Field(i).IsNil() {
			members[key] = json.RawMessage(empty)
		}
	}
}
