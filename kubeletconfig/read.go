package kubeletconfig

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
)

const (
	configAPIVersion = "kubelet.config.k8s.io/v1beta1"
	configKind       = "KubeletConfiguration"

	tryProviders = "read an installer's file with kubeletconfig/providers, or give a node's /configz"
)

// readDocuments returns the documents of a file that are not empty. As for the
// kubelet, a file that begins with a brace is JSON.
func readDocuments(data []byte) ([]decode.Document, error) {
	data, err := decode.TextBytes(data)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		tree, duplicates, err := decode.JSONTree(data)
		return []decode.Document{{Number: 1, Tree: tree, Duplicates: duplicates}}, err
	}
	var documents []decode.Document
	for document, err := range decode.YAML(data) {
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	if len(documents) == 0 {
		return nil, errors.New("it is empty; it needs at least an apiVersion and a kind")
	}
	return documents, nil
}

// member returns the value of a key, or its last value if it is repeated.
func member(tree any, key string) any {
	object, _ := tree.(map[string]any)
	if values, repeated := object[key].(decode.Repeated); repeated {
		return values[len(values)-1]
	}
	return object[key]
}

func (c *Config) readMain(data []byte) error {
	document, err := c.findConfig(data, true)
	if err != nil {
		return fmt.Errorf("reading the kubelet configuration: %w", err)
	}
	c.main.source = Source{Kind: SourceFile}
	c.main.tree, _ = document.Tree.(map[string]any)
	c.noteDuplicates(document, c.main.source)
	return nil
}

func (c *Config) noteDuplicates(document decode.Document, source Source) {
	for _, path := range document.Duplicates {
		c.notes.under(ruleDuplicateFields).warn(path, ReasonDuplicateField, "is given more than once, and the last value wins").
			remedy("remove the others").from(source)
	}
}

// noteUnappliedFlags warns of the flags that a kubeadm document beside the configuration gives the kubelet.
func (c *Config) noteUnappliedFlags(document decode.Document) {
	var names []string
	switch args := member(member(document.Tree, "nodeRegistration"), "kubeletExtraArgs").(type) {
	case map[string]any:
		names = slices.Sorted(maps.Keys(args))
	case []any:
		for _, arg := range args {
			names = append(names, fmt.Sprint(member(arg, "name")))
		}
	}
	if len(names) > 0 {
		c.notes.under(ruleWholeInput).
			warn("", ReasonNotRead, "document %d has kubeletExtraArgs that were not applied: %s", document.Number, label(strings.Join(names, ", "))).
			remedy("read the file with kubeletconfig/providers to judge them too").from(Source{Kind: SourceFile})
	}
}

// findConfig picks the one configuration out of a file, and unwraps it.
func (c *Config) findConfig(data []byte, mayBeWrapped bool) (decode.Document, error) {
	documents, err := readDocuments(data)
	if err != nil {
		return decode.Document{}, err
	}
	var found []decode.Document
	for _, document := range documents {
		c.noteUnappliedFlags(document)
		kind := member(document.Tree, "kind")
		embedded, isEmbedded := member(member(document.Tree, "data"), "kubelet").(string)
		served, isServed := member(document.Tree, "kubeletconfig").(map[string]any)
		switch {
		case mayBeWrapped && kind == "ConfigMap" && isEmbedded:
			inner, err := c.findConfig([]byte(embedded), false)
			if err != nil {
				return inner, fmt.Errorf("the ConfigMap's data.kubelet: %w", err)
			}
			inner.Number = document.Number
			found = append(found, inner)
		case mayBeWrapped && kind == nil && isServed:
			document.Tree = served
			for i, path := range document.Duplicates {
				document.Duplicates[i] = strings.TrimPrefix(path, "kubeletconfig.")
			}
			found = append(found, document)
		case kind == configKind || len(documents) == 1:
			if err := checkType(document.Tree); err != nil {
				return document, err
			}
			found = append(found, document)
		}
	}
	switch len(found) {
	case 0:
		return decode.Document{}, fmt.Errorf("none of its %d documents is a %s; %s", len(documents), configKind, tryProviders)
	case 1:
		return found[0], nil
	default:
		return decode.Document{}, fmt.Errorf("documents %d and %d are both a %s; keep one", found[0].Number, found[1].Number, configKind)
	}
}

func checkType(tree any) error {
	object, isObject := tree.(map[string]any)
	if !isObject {
		return fmt.Errorf("it holds %s, not keys and values; %s", describeValue(tree), tryProviders)
	}
	if kind := member(tree, "kind"); kind != nil && kind != configKind {
		return fmt.Errorf("its kind is %s, not %s; %s", describeValue(kind), configKind, tryProviders)
	} else if kind == nil && !looksLikeConfig(object) {
		return fmt.Errorf("it has no kind, and its keys are not those of a %s; %s", configKind, tryProviders)
	}
	for _, want := range [][2]string{{"kind", configKind}, {"apiVersion", configAPIVersion}} {
		switch got := member(tree, want[0]); got {
		case want[1]:
		case nil:
			return fmt.Errorf("it has no %[1]s; add \"%[1]s: %[2]s\"", want[0], want[1])
		default:
			return fmt.Errorf("its %s is %s, not %s", want[0], describeValue(got), want[1])
		}
	}
	return nil
}

// looksLikeConfig reports whether adding a kind would make a configuration that the kubelet understands.
func looksLikeConfig(object map[string]any) bool {
	if version := member(object, "apiVersion"); version != nil {
		return version == configAPIVersion
	}
	for key := range object {
		if len(releasesWith([]string{key})) == 0 {
			return false
		}
	}
	return true
}

func (c *Config) readDropIn(name string, data []byte) error {
	documents, err := readDocuments(data)
	if err == nil {
		err = checkType(documents[0].Tree)
	}
	if err == nil && len(documents[0].Duplicates) > 0 {
		err = fmt.Errorf("%s is given more than once, which the kubelet refuses in a drop-in", text.Quote(documents[0].Duplicates[0]))
	}
	if err != nil {
		return fmt.Errorf("reading drop-in %s: %w", name, err)
	}
	source := Source{SourceDropIn, name}
	if len(documents) > 1 {
		c.notes.under(ruleDropIns).warn("", ReasonIgnored, "the kubelet reads only the first document of drop-in %s", name).
			remedy("put each document in a file of its own").from(source)
	}
	patch, _ := documents[0].Tree.(map[string]any)
	c.dropIns, c.merges = append(c.dropIns, layer{source, patch}), true
	return nil
}
