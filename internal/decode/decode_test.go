package decode_test

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/internal/decode"
)

func TestJSONNamesTheFieldAndTheCause(t *testing.T) {
	for written, want := range map[string]string{
		`{"containers": [{}, {"resources": {"limits": {"memory": "512MB"}}}]}`: `containers[1].resources.limits.memory: "512MB" is not a quantity`,
		`{"overhead": {"cpu": 1e999}}`:                                         `overhead.cpu: quantity "1e999" has more than`,
		`{"overh\u0065ad": {"cpu": " 1e-999 "}}`:                               `overhead.cpu: quantity "1e-999" has more than`,
		`{"overhead": {"cpu": {"a": 1}}}`:                                      `overhead.cpu: "{" is not a quantity`,
		`{"containers": [{"ports": [{"hostPort": "80"}]}]}`:                    `containers[0].ports[0].hostPort: it must be a whole number of 32 bits, but it is the text "80"`,
		`{"nodeSelector": {"gpu": true}}`:                                      `nodeSelector.gpu: it must be text in quotes, but it is true`,
		`{"hostname": "a", "containers": {"name": "a"}}`:                       `containers: it must be a list, but it is keys and values`,
		`{"hostPID": [ 1 ] }`:                                                  `hostPID: it must be true or false, but it is a list`,
		`{"nodeSelector": {"\u001b[2J": 1}}`:                                   `nodeSelector.\x1b[2J: it must be text`,
		`{"hostname": }`:                                                       `invalid character`,
		`{"other": ` + strings.Repeat("[", decode.MaxDepth):                    "nested more than 200 levels deep",
	} {
		assert.ErrorContains(t, decode.JSON([]byte(written), &corev1.PodSpec{}), want)
	}
	assert.NoError(t, decode.JSON([]byte(`{"nodeSelector": {"commit": "1234e567"}, "overhead": {"cpu": null}}`), &corev1.PodSpec{}))
}

func TestRawReadsInPlace(t *testing.T) {
	raw := decode.Raw(`{"a": {"b": 1, "\u0062": "x\"]"}, "list": [[1, "]"], {}, null], "none": [ ]}`)
	assert.Equal(t, `x"]`, raw.At("a", "b").Text(), "the last of a repeated key")
	assert.Equal(t, []decode.Raw{decode.Raw(`[1, "]"]`), decode.Raw(`{}`), decode.Raw(`null`)}, slices.Collect(raw.At("list").Items()))
	assert.Equal(t, []string{"a", "list", "none"}, slices.Sorted(maps.Keys(maps.Collect(raw.Members()))))
	assert.Nil(t, raw.At("list", "0"))
	assert.True(t, raw.At("none").IsBlank() && raw.At("absent").IsBlank())
	assert.False(t, raw.At("a").IsBlank() || raw.At("list").IsBlank())
}

func firstDocument(written string) (decode.Document, error) {
	for document, err := range decode.YAML([]byte(written)) {
		return document, err
	}
	return decode.Document{}, nil
}

func TestYAMLLines(t *testing.T) {
	document, err := firstDocument("# comment\n---\nspec:\n  list:\n  - a\n  - name: b\n    image: c\n")
	require.NoError(t, err)
	item := decode.Path{{Key: "spec"}, {Key: "list"}, {Index: 1, InList: true}}
	assert.Equal(t, 3, document.Line(nil))
	assert.Equal(t, 7, document.Line(append(item, decode.Step{Key: "image"})))
	assert.Equal(t, 6, document.Line(append(item, decode.Step{Key: "absent"}, decode.Step{Key: "below"})))
}

func TestYAMLRefuses(t *testing.T) {
	for written, want := range map[string]string{
		"a: &a [*a]":     "levels deep",
		"&a {*a : 1}":    "levels deep",
		"&a {<<: *a}":    "levels deep",
		"a: 1\n<<: 2":    "line 2: the key << must merge",
		"1: a\n'1': b":   "both quoted and unquoted",
		"~: a":           "a key is null",
		"a: {{ .Name }}": "a key is itself",
		"a: .inf":        "not a finite number",
		"a: !!int x":     "line 1",
	} {
		_, err := firstDocument(written)
		assert.ErrorContains(t, err, want, written)
	}
}

// FuzzYAML holds the reader to the one that Kubernetes uses, wherever both accept the text.
func FuzzYAML(f *testing.F) {
	for _, seed := range []string{
		"[yes, No, on, 'on', !!str off, !!bool y, n, ~, null, '', true, True]",
		"[1, -1, +1, 007, 0o17, 0o+1, 0x1f, 0b11, 1_000, 1e3, 1.5, .5, 08, 18446744073709551615, 1234e5, 12:30, !!float 1]",
		"{when: 2001-01-01, at: 2001-12-14T21:59:43Z, data: !!binary aGk=, custom: !thing 1, on: 1, 2: 3}",
		"base: &b {a: 1, b: 2}\nmore: &m {b: 3, c: 4}\nfirst: {<<: [*b, *m], a: 0}\nlast: {a: 0, <<: *b}\nquoted: {'<<': 1}",
		"a: 1\na: 2\ntext: |\n  yes\nfolded: >-\n  1\n  2\n",
	} {
		_, err := firstDocument(seed)
		require.NoError(f, err)
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		document, err := firstDocument(written)
		theirs, theirErr := yaml.YAMLToJSON([]byte(written))
		if err != nil || theirErr != nil || document.Number != 1 || hasFractionKey(document.Tree) || bareTag.MatchString(written) {
			return
		}
		ours, err := json.Marshal(document.Tree)
		require.NoError(t, err)
		require.JSONEq(t, string(theirs), string(ours))
	})
}

// bareTag makes a value text for Kubernetes, and our parser does not report it.
var bareTag = regexp.MustCompile(`!(?:<!>|[\s,\]}]|$)`)

// hasFractionKey finds a key like 0.1234567891, which Kubernetes rounds to 32 bits and we do not.
func hasFractionKey(tree any) bool {
	written, _ := json.Marshal(tree)
	return regexp.MustCompile(`"-?(?:\d[\d.]{6,}|[\d.]+e[-+]\d+|0\.0+\d+)":`).Match(written)
}

// FuzzJSONTree holds the reader to the standard one.
func FuzzJSONTree(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, true, false, null, "\u00e9\n"], "": {}}`)
	f.Fuzz(func(t *testing.T, written string) {
		_ = decode.JSON([]byte(written), &corev1.Pod{})
		ours, duplicates, err := decode.JSONTree([]byte(written))
		if err != nil || len(duplicates) > 0 {
			return
		}
		var theirs any
		standard := json.NewDecoder(strings.NewReader(written))
		standard.UseNumber()
		require.NoError(t, standard.Decode(&theirs))
		require.Equal(t, theirs, ours)
	})
}

func TestDenseTextInsideOneValueIsRead(t *testing.T) {
	dashboard := strings.Repeat(`{"x":0},`, 30_000)
	for _, written := range []string{"a: |-\n  " + dashboard + "\n\n  more\n", "a: '" + dashboard + "'''", "a: " + strconv.Quote(dashboard)} {
		_, err := firstDocument(written)
		assert.NoError(t, err)
		_, err = firstDocument(written + "\nb: [" + dashboard + "]")
		assert.ErrorContains(t, err, "too many values")
	}
}
