package providers

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/kubeletconfig"
)

// decodeStream reads JSON as such where it can, since YAML lacks some of JSON's escapes.
func decodeStream(data []byte) iter.Seq2[decode.Document, error] {
	if tree, repeatedKeys, err := decode.JSONTree(data); err == nil && len(repeatedKeys) == 0 {
		return func(yield func(decode.Document, error) bool) { yield(decode.Document{Number: 1, Tree: tree}, nil) }
	}
	return decode.YAML(data)
}

// documents decodes YAML or JSON that stands at a path, and takes the items out of any List.
func (f *finder) documents(n node) (documents []node, repeatedKeys []string) {
	for document, err := range decodeStream([]byte(n.text())) {
		if err != nil {
			if strings.Contains(n.text(), "{{") {
				err = fmt.Errorf("%w; if it is a template, render it first", err)
			}
			f.fail(fmt.Errorf("reading %s: %w", text.Printable(cmp.Or(n.path, "the file")), err))
			return nil, nil
		}
		root := node{n.path, document.Tree}
		if items := root.member("items"); strings.HasSuffix(root.kind(), "List") && items.exists() {
			documents = append(documents, items.items()...)
		} else {
			documents = append(documents, root)
		}
		repeatedKeys = append(repeatedKeys, document.Duplicates...)
	}
	return documents, repeatedKeys
}

// embedded decodes a file that stands inside the file.
func (b builder) embedded(n node) []node {
	documents, repeatedKeys := b.documents(n)
	b.noteRepeated(n.path, repeatedKeys)
	return documents
}

func (b builder) noteRepeated(path string, repeatedKeys []string) {
	if len(repeatedKeys) > 0 {
		b.unread(path, "each value but the last of the repeated key "+strings.Join(repeatedKeys[:min(len(repeatedKeys), 5)], ", "))
	}
}

func isKubeletConfiguration(document node) bool {
	return document.kind() == "KubeletConfiguration" || hasAny("kubeletconfig")(document) ||
		document.kind() == "ConfigMap" && strings.Contains(document.at("data.kubelet").text(), "KubeletConfiguration")
}

func (f *finder) readManifests(content string) {
	documents, repeatedKeys := f.documents(node{value: content})
	if (f.err != nil || len(documents) == 1 && !documents[0].isMap()) && bottlerocketTOML.MatchString(content) {
		f.err = nil
		f.opaquePool("Bottlerocket", "", bottlerocketSettings)
		return
	}
	if slices.ContainsFunc(documents, isKubeadm) {
		f.readKubeadm(documents)
	} else if slices.ContainsFunc(documents, isKubeletConfiguration) {
		whole, err := kubeletconfig.Parse([]byte(content))
		f.fail(err)
		f.newPool("KubeletConfiguration", "").pool.whole = whole
	}
	for _, document := range documents {
		f.readDocument(document)
	}
	for _, pool := range f.pools {
		if pool.whole == nil { // Parse has reported those of a KubeletConfiguration.
			builder{f, pool}.noteRepeated("", repeatedKeys)
		}
	}
}

func (f *finder) readDocument(document node) {
	matches := func(candidate format) bool { return candidate.matches(document) }
	name, kind := document.at("metadata.name").text(), document.kind()
	if i := slices.IndexFunc(formats, matches); i >= 0 {
		f.readFormat(document, formats[i])
	} else if i := slices.IndexFunc(foreignFormats, matches); i >= 0 {
		f.opaquePool(foreignFormats[i].name, name, foreignFormats[i].name+"'s own form of the settings")
	} else if path, isClusterAPI := kubeadmSpecPaths[kind]; isClusterAPI && strings.HasSuffix(document.group(), "cluster.x-k8s.io") {
		f.readClusterAPI(name, document.at(path))
	} else if isKind("kind.x-k8s.io", "Cluster")(document) {
		f.readKind(document)
	} else if seemsToSetKubelet(document) && !isKubeadm(document) && !isKubeletConfiguration(document) {
		f.opaquePool(text.Printable(kind), name, "kubelet settings in a document of kind "+kind)
	}
}

// kubeletKey matches the names under which other custom resources hold kubelet settings.
var kubeletKey = regexp.MustCompile(`(?i)kubelet-?(?:extra|config|arg)`)

func seemsToSetKubelet(document node) bool {
	isCustom := strings.Contains(document.group(), ".") && !strings.HasSuffix(document.group(), ".k8s.io")
	return strings.HasPrefix(document.kind(), "Kubelet") ||
		isCustom && (document.at("spec.template.spec.kubelet").exists() || kubeletKey.MatchString(fmt.Sprint(document.member("spec").value)))
}
