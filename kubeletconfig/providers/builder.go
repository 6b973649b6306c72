package providers

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/kubeletconfig"
)

// builder adds to one pool. Most of its methods take the value at some place in a
// file, so that a format is a list of places with the method that reads each.
type builder struct {
	*finder
	pool *Pool
}

func (b builder) add(overlay kubeletconfig.Overlay) {
	if b.countPart(); b.err == nil {
		b.pool.Overlays = append(b.pool.Overlays, overlay)
	}
}

func (b builder) unread(path, what string) {
	b.add(kubeletconfig.Overlay{Name: path, Unread: []string{text.Printable(what)}})
}

func (b builder) wrongShape(n node, want string) {
	b.fail(fmt.Errorf("%s must be %s", text.Printable(n.path), want))
}

// variable matches what a shell, envsubst, Helm or cloud-init would replace.
var variable = regexp.MustCompile(`\$[({A-Za-z_]|\{\{`)

// fields reads fields of a KubeletConfiguration.
func (b builder) fields(n node) { b.fieldsExcept(n, func(node) string { return "" }) }

// exception describes a field that the installer does not pass on as it is written, and returns "" for any other.
// The field's path is that within the KubeletConfiguration.
type exception func(field node) string

func (b builder) fieldsExcept(n node, except exception) {
	if !n.isMap() {
		b.wrongShape(n, "keys and values")
		return
	}
	overlay := kubeletconfig.Overlay{Name: n.path}
	kept := readableFields(node{value: n.value}, except, &overlay.Unread)
	overlay.Fields, _ = json.Marshal(kept) // It was decoded from YAML into JSON's types.
	b.add(overlay)
}

// readableFields copies a map, and names the members that it leaves out: the exceptions, and those that are not expanded.
func readableFields(n node, except exception, unread *[]string) map[string]any {
	kept := map[string]any{}
	for _, key := range n.keys() {
		member := n.member(key)
		switch description := except(member); {
		case !member.isMap() && variable.MatchString(key+" "+fmt.Sprint(member.value)):
			*unread = append(*unread, "the unexpanded variable in "+text.Printable(member.path))
		case description != "":
			*unread = append(*unread, text.Printable(description))
		case member.isMap():
			kept[key] = readableFields(member, except, unread)
		default:
			kept[key] = member.value
		}
	}
	return kept
}

func fieldsExcept(except exception) func(builder, node) {
	return func(b builder, n node) { b.fieldsExcept(n, except) }
}

// field reads a value that the installer copies to one field.
func field(name string) func(builder, node) {
	return func(b builder, n node) { b.fields(node{n.path, map[string]any{name: n.value}}) }
}

// flags adds arguments. A flag whose value is not expanded is still judged by its name.
func (b builder) flags(path string, args []string) {
	overlay := kubeletconfig.Overlay{Name: path}
	for _, arg := range args {
		if !variable.MatchString(arg) {
			overlay.Flags = append(overlay.Flags, arg)
			continue
		}
		overlay.Unread = append(overlay.Unread, "the unexpanded variable in "+text.Quote(arg))
		flag, _, _ := strings.Cut(arg, "=")
		if last := len(overlay.Flags) - 1; !strings.HasPrefix(arg, "-") && last >= 0 && isFlagWithoutValue(overlay.Flags[last]) {
			flag, overlay.Flags = overlay.Flags[last], overlay.Flags[:last]
		}
		if name, isFlag := strings.CutPrefix(flag, "--"); isFlag && !variable.MatchString(name) {
			overlay.UnreadFlags = append(overlay.UnreadFlags, name)
		}
	}
	if len(args) > 0 {
		b.add(overlay)
	}
}

func isFlagWithoutValue(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=")
}

// texts returns the items of a list of strings.
func (b builder) texts(n node) (all []string) {
	for _, item := range n.items() {
		if _, isList := item.value.([]any); isList || item.isMap() {
			b.wrongShape(item, "text; put it in quotes if it has a colon or a brace")
		}
		all = append(all, item.text())
	}
	return all
}

// flagLines reads a list whose items are joined into a command line, and so may each hold several arguments.
func (b builder) flagLines(n node) { b.flags(n.path, b.words(strings.Join(b.texts(n), " "))) }

type pair struct {
	name  string
	value node
}

// pairs returns the members of a map, or the items of a list of names and values.
func (b builder) pairs(n node) (all []pair) {
	for _, name := range n.keys() {
		all = append(all, pair{name, n.member(name)})
	}
	if n.isMap() {
		return all
	}
	for _, item := range n.items() {
		if item.member("name").text() == "" {
			b.wrongShape(n, "a map, or a list of items with a name and a value")
		}
		all = append(all, pair{item.member("name").text(), item.member("value")})
	}
	return all
}

// flagPairs reads flags without their dashes. A value that is a list repeats the flag.
func (b builder) flagPairs(n node) {
	var args []string
	for _, pair := range b.pairs(n) {
		values := b.texts(pair.value)
		if len(values) == 0 {
			values = []string{""}
		}
		for _, value := range values {
			args = append(args, "--"+pair.name+"="+value)
		}
	}
	b.flags(n.path, args)
}

// flagItems reads a list like [max-pods=50], in which the dashes may be left out.
func (b builder) flagItems(n node) {
	args := b.texts(n)
	for i, arg := range args {
		args[i] = "--" + strings.TrimLeft(arg, "-")
	}
	b.flags(n.path, args)
}

// flag reads a value that the installer gives to one flag.
func flag(name string) func(builder, node) {
	return func(b builder, n node) { b.flagPairs(node{n.path, map[string]any{name: n.value}}) }
}

// labels reads a map, or a list like [key=value].
func (b builder) labels(n node) {
	var args []string
	for _, key := range n.keys() {
		args = append(args, "--node-labels="+key+"="+n.member(key).text())
	}
	if !n.isMap() {
		for _, label := range b.texts(n) {
			args = append(args, "--node-labels="+label)
		}
	}
	b.flags(n.path, args)
}

// taints reads a list of Taints, a list like [key=value:Effect], or a map like {key: value:Effect}.
func (b builder) taints(n node) {
	var taints []string
	for _, key := range n.keys() {
		taints = append(taints, key+"="+n.member(key).text())
	}
	for _, item := range n.items() {
		if !item.isMap() {
			taints = append(taints, item.text())
		} else if !n.isMap() {
			taints = append(taints, item.member("key").text()+"="+item.member("value").text()+":"+item.member("effect").text())
		}
	}
	if len(taints) > 0 {
		// As a field they do not draw the warning for a deprecated flag, which the user did not write.
		b.taintsField(n.path, taints)
	}
}

func (b builder) taintsField(path string, written []string) {
	taints := make([]any, len(written))
	for i, taint := range written {
		pair, effect, _ := strings.Cut(taint, ":")
		key, value, _ := strings.Cut(pair, "=")
		taints[i] = map[string]any{"key": key, "value": value, "effect": effect}
	}
	field("registerWithTaints")(b, node{path, taints})
}

// cannotRead names a place that may change the kubelet's settings in a way that is not known.
func cannotRead(what string) func(builder, node) {
	return func(b builder, n node) {
		if len(n.items()) > 0 {
			b.unread(n.path, what+" in "+n.path)
		}
	}
}

const aScript = "the shell script"
