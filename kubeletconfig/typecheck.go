package kubeletconfig

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/release"
)

// typeChecker turns a tree as written into one that holds only the fields of a
// release, with their right types, as that release's decoder would fill them.
type typeChecker struct {
	version release.Version
	// merged is true after drop-ins, which the kubelet decodes more loosely.
	merged bool
	report *report
	// source is that of the whole tree, or zero if it has several.
	source Source
	steps  []step
}

// step leads to a field, or to an item of a list or a map.
type step struct {
	name   string
	isItem bool
}

func (c *typeChecker) path() string {
	if len(c.steps) == 0 {
		return ""
	}
	var path *field.Path
	for _, s := range c.steps {
		if s.isItem {
			path = path.Key(label(s.name))
		} else {
			path = path.Child(label(s.name))
		}
	}
	return path.String()
}

// label makes a user's key fit to stand in a path.
func label(key string) string {
	const limit = 256
	if len(key) > limit {
		key = key[:limit] + "..."
	}
	return text.Printable(key)
}

func (c *typeChecker) enter(name string, isItem bool) { c.steps = append(c.steps, step{name, isItem}) }
func (c *typeChecker) leave()                         { c.steps = c.steps[:len(c.steps)-1] }

// value decodes written on top of current, and returns nil for a field that is then unset.
func (c *typeChecker) value(t *fieldType, current, written any) any {
	switch written := written.(type) {
	case decode.Repeated:
		for _, each := range written {
			current = c.value(t, current, each)
		}
		return current
	case nil:
		if t.optional || t.kind == listKind || t.kind == mapKind {
			return nil
		}
		if t.kind != durationKind {
			return current
		}
	case map[string]any:
		into, _ := current.(map[string]any)
		if t.kind == objectKind {
			return c.object(t, into, written)
		}
		if t.kind == mapKind {
			return c.entries(t.item, into, written)
		}
	case []any:
		if t.kind == listKind {
			return c.items(t.item, written)
		}
	default:
		if checked, isZero, ok := scalar(t.kind, written, c.merged); ok && isZero && !t.optional {
			return nil
		} else if ok {
			return checked
		}
	}
	c.report.under(ruleFieldTypes).fail(c.path(), ReasonWrongType, "is %s", describeValue(written)).
		remedy("%s", howToWrite(t.kind, written)).from(c.source)
	return current
}

func (c *typeChecker) object(t *fieldType, into, written map[string]any) map[string]any {
	if into == nil {
		into = make(map[string]any, len(t.fields))
	}
	// Keys that differ only in case apply in this order.
	for _, key := range slices.Sorted(maps.Keys(written)) {
		c.enter(key, false)
		if name, known := c.resolve(t, key); known {
			if into[name] = c.value(t.fields[name], into[name], written[key]); into[name] == nil {
				delete(into, name)
			}
		}
		c.leave()
	}
	return into
}

// resolve finds the field that a key fills, and warns of a key that is not exactly one.
func (c *typeChecker) resolve(t *fieldType, key string) (name string, known bool) {
	if t.fields[key] != nil {
		return key, true
	}
	if len(c.steps) == 1 && key == crashLoopThresholdKey {
		return "", false
	}
	warn := func(format string, args ...any) *draft {
		return c.report.under(ruleUnknownFields).warn(c.path(), ReasonUnknownField, format, args...).from(c.source)
	}
	for name := range t.fields {
		if strings.EqualFold(name, key) && c.merged {
			warn("has the wrong letter case, so a default or another file may override it").remedy("write %s", name)
			return name, true
		} else if strings.EqualFold(name, key) {
			warn("has the wrong letter case, so the kubelet ignores it").remedy("write %s", name)
			return "", false
		}
	}
	names := make([]string, len(c.steps))
	for i, s := range c.steps {
		names[i] = s.name
	}
	ignored := warn("is not a field in %s, so the kubelet ignores it", c.version)
	if others := releasesWith(names); len(others) == 1 {
		ignored.remedy("remove it, since only %s has it", others[0])
	} else if len(others) > 1 {
		ignored.remedy("remove it, since only %s to %s have it", others[0], others[len(others)-1])
	} else {
		ignored.remedy("%s", text.Suggest(key, maps.Keys(t.fields), "remove it"))
	}
	return "", false
}

func (c *typeChecker) entries(t *fieldType, into, written map[string]any) map[string]any {
	if into == nil {
		into = make(map[string]any, len(written))
	}
	for key, value := range written {
		c.enter(key, true)
		if checked, ok := c.item(t, value); ok {
			into[key] = checked
		}
		c.leave()
	}
	return into
}

func (c *typeChecker) items(t *fieldType, written []any) []any {
	list := make([]any, len(written))
	for i, value := range written {
		c.enter(strconv.Itoa(i), true)
		list[i], _ = c.item(t, value)
		c.leave()
	}
	return list
}

// item returns nil for a zero, which decodes to one again.
func (c *typeChecker) item(t *fieldType, written any) (_ any, ok bool) {
	before := len(c.report.drafts)
	checked := c.value(t, nil, written)
	return checked, len(c.report.drafts) == before
}
