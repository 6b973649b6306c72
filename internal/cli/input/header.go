package input

import (
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
)

// header is the members that say what a JSON value is.
type header struct {
	metav1.TypeMeta
	isObject                bool
	metadata, items, status decode.Raw
	err                     error
}

func readHeader(data decode.Raw) (h header) {
	h.isObject = len(data) > 0 && data[0] == '{'
	for key, member := range data.Members() {
		switch key {
		case "kind", "apiVersion":
			into := &h.Kind
			if key == "apiVersion" {
				into = &h.APIVersion
			}
			if *into != "" {
				h.err = fmt.Errorf("the key %s is there twice", text.Quote(key))
			} else if *into = member.Text(); *into == "" && len(member) > 0 && !member.IsBlank() && member[0] != '"' {
				h.err = fmt.Errorf("its %s is not text", key)
			}
		case "metadata":
			h.metadata = member
		case "items":
			if h.items != nil {
				h.err = errors.New(`the key "items" is there twice`)
			}
			h.items = member
		case "status":
			h.status = member
		}
	}
	return h
}

func (h header) name() string {
	if name := h.metadata.At("name").Text(); name != "" {
		return name
	}
	return h.metadata.At("generateName").Text()
}

// isStored reports whether the object came from an API server, which has validated it.
func (h header) isStored() bool {
	for range h.status.Members() {
		return true
	}
	return h.metadata.At("uid").Text() != "" || h.metadata.At("resourceVersion").Text() != ""
}

// isList tells a list from a custom resource whose kind merely ends in List.
func (h header) isList() bool {
	return strings.HasSuffix(h.Kind, "List") && (!isCustomGroup(h.GroupVersionKind().Group) || h.name() == "" && h.items != nil && hasOnlyObjects(h.items))
}

func hasOnlyObjects(items decode.Raw) bool {
	for item := range items.Items() {
		if item.At("kind").Text() == "" || item.At("apiVersion").Text() == "" {
			return false
		}
	}
	return items[0] == '['
}

// itemKindOf returns the kind of a list's items, which the API server leaves out of those of a PodList.
func itemKindOf(list metav1.TypeMeta) metav1.TypeMeta {
	if kind, isList := strings.CutSuffix(list.Kind, "List"); isList && list.APIVersion != "" && !isCustomGroup(list.GroupVersionKind().Group) {
		return metav1.TypeMeta{APIVersion: list.APIVersion, Kind: kind}
	}
	return metav1.TypeMeta{}
}
