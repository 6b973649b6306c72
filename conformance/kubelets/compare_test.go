package kubelets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/framework/kubelet"
	"github.com/nodefit/nodefit/kubeletconfig"
)

func TestKubeletsAgree(t *testing.T) {
	f := readFacts[facts](t)
	exchanges := allExchanges(t, f)
	started, withFlags, failures := 0, 0, 0
	for _, e := range exchanges {
		if len(e.Answer.Refusals) == 0 {
			started++
		}
		if len(e.Question.Args) > 0 {
			withFlags++
		}
		if err := f.compare(e.Question, e.Answer); err != nil {
			t.Errorf("%v\nasked: %s", err, encode(e.Question))
			failures++
			require.Less(t, failures, 1000)
		}
	}
	t.Logf("%s: %d kubelets, %d with flags; %d start", target, len(exchanges), withFlags, started)
	require.Greater(t, len(exchanges), 5000)
	require.InDelta(t, len(exchanges)/2, started, float64(len(exchanges)/4))
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // plain data
	return data
}

func (q question) config() (config *kubeletconfig.Config, opts []kubeletconfig.Option, err error) {
	if opts = append(opts, kubeletconfig.OnMachine(q.Capacity)); q.CgroupV1 {
		opts = append(opts, kubeletconfig.OnCgroupV1())
	}
	if len(q.Files) == 0 {
		config, err = kubeletconfig.FromFlags(q.Args...)
		return config, opts, err
	}
	var dropIns [][]byte
	for _, file := range q.Files[1:] {
		dropIns = append(dropIns, []byte(file))
	}
	if config, err = kubeletconfig.Parse([]byte(q.Files[0]), dropIns...); err == nil {
		config, err = config.WithFlags(q.Args...)
	}
	return config, opts, err
}

func (f facts) compare(q question, theirs answer) error {
	config, opts, err := q.config()
	if err != nil {
		if len(theirs.Refusals) == 0 {
			return fmt.Errorf("only we cannot read it: %w", err)
		}
		return nil
	}
	findings := config.Validate(target, opts...)
	if refused := findings.Err(); refused != nil && len(theirs.Refusals) == 0 {
		return fmt.Errorf("only we refuse: %w", refused)
	} else if refused == nil && len(theirs.Refusals) > 0 {
		return fmt.Errorf("only they refuse: %v", theirs.Refusals)
	} else if refused != nil {
		return f.compareReasons(findings, theirs.Refusals)
	}

	settings, settingsErr := config.Effective(target, opts...)
	discovery, discoveryErr := config.NodeConfiguration(target, opts...)
	node, nodeErr := kubelet.Predict(nil, config, target, opts...)
	if err := errors.Join(settingsErr, discoveryErr, nodeErr); err != nil {
		return err
	}
	for name, gate := range f.Gates {
		if _, changed := theirs.Gates[name]; discovery.FeatureGates.Enabled(name) != (gate.Default != changed) {
			return fmt.Errorf("gate %s differs", name)
		}
	}
	return errors.Join(f.compareSettings(theirs, settings), compareNode(theirs, node))
}

func (f facts) compareSettings(theirs answer, ours *kubeletconfig.Settings) error {
	tree := maps.Clone(f.EmptyFile)
	maps.Copy(tree, theirs.Settings)
	var settings kubeletconfig.Settings
	if err := json.Unmarshal(encode(tree), &settings); err != nil {
		return err
	}
	// The kubelet resolves relative paths against the file's directory, which we do not know.
	resolves := func(a, b string) bool { return a != "" && !path.IsAbs(a) && path.Join("/etc/kubelet", a) == b }
	samePath := gocmp.FilterValues(func(a, b string) bool { return resolves(a, b) || resolves(b, a) }, gocmp.Ignore())
	if string(encode(&settings)) == string(encode(ours)) {
		return nil
	}
	if diff := gocmp.Diff(&settings, ours, cmpopts.EquateEmpty(), samePath); diff != "" {
		return fmt.Errorf("the effective values differ (-theirs +ours):\n%s", diff)
	}
	return nil
}

func compareNode(theirs answer, ours *corev1.Node) error {
	for key, value := range theirs.Labels {
		// The kubelet puts these right each time that it updates its status.
		if got, has := ours.Labels[key]; (!has || got != value) && key != corev1.LabelOSStable && key != corev1.LabelArchStable {
			return fmt.Errorf("label %s is %q, want %q", key, got, value)
		}
	}
	if diff := gocmp.Diff([]corev1.ResourceList{theirs.Capacity, theirs.Allocatable}, []corev1.ResourceList{ours.Status.Capacity, ours.Status.Allocatable}); diff != "" {
		return fmt.Errorf("capacity or allocatable differs (-theirs +ours):\n%s", diff)
	}
	return nil
}

// vagueMessages has the fields of the refusals that name neither a field nor a flag.
var vagueMessages = map[string]string{
	"host using cgroup v1":      "failCgroupV1",
	"NodeLogQuery feature gate": "enableSystemLogQuery",
	"pod logs path":             "podLogsDir",
	"for NUMA node":             "reservedMemory",
	"taint":                     "registerWithTaints",
	"shorthand flag":            "arguments",
	"flag needs an argument":    "arguments",
	"bad flag syntax":           "arguments",
}

var notALetter = regexp.MustCompile(`[^a-z0-9]`)

func folded(words string) string { return notALetter.ReplaceAllString(strings.ToLower(words), "") }

// compareReasons wants, for each of their refusals, an error of ours at a field or flag that it names.
func (f facts) compareReasons(ours kubeletconfig.Findings, theirs []refusal) error {
	for _, r := range theirs {
		said := r.About + r.Message
		for phrase, fields := range vagueMessages {
			if strings.Contains(r.Message, phrase) {
				said += fields
			}
		}
		if !slices.ContainsFunc(ours, func(finding kubeletconfig.Finding) bool {
			// The decoder does not say in which field it met a bad duration, quantity or time.
			isUnnamed := r.About == "file" && !strings.Contains(r.Message, "Go struct field") && finding.Reason == kubeletconfig.ReasonWrongType
			return finding.Severity == kubeletconfig.SeverityError && (isUnnamed || isNamedIn(folded(said), finding))
		}) {
			return fmt.Errorf("both refuse, for other reasons: %v\nours: %w", r, ours.Err())
		}
	}
	return nil
}

func isNamedIn(said string, finding kubeletconfig.Finding) bool {
	field, _, _ := strings.Cut(strings.ReplaceAll(finding.Path, "[", "."), ".")
	if finding.Source.Kind == kubeletconfig.SourceFlag && strings.Contains(said, folded(finding.Source.Name)) && folded(finding.Source.Name) != "" {
		return true
	}
	return strings.Contains(said, cmp.Or(folded(field), "arguments"))
}

// TestDifferentOnPurpose pins the differences that docs/component-helpers.md lists.
func TestDifferentOnPurpose(t *testing.T) {
	if *oracle == "" {
		t.Skip("these questions are not in the recordings")
	}
	for file, weAccept := range map[string]bool{
		header + "crashLoopThreshold: 11\n":       false,
		header + "kubeReserved: {pid: '1e100'}\n": false,
		header + "---\n" + header:                 false,
		"kind: InitConfiguration\n---\n" + header: true,
		"---\n---\n" + header:                     true,
	} {
		e := ask[answer](t, []question{{Files: []string{file}, Capacity: usualMachine}})[0]
		config, opts, err := e.Question.config()
		if err == nil {
			err = config.Validate(target, opts...).Err()
		}
		require.Equal(t, weAccept, err == nil, file)
		require.Equal(t, weAccept, len(e.Answer.Refusals) > 0, file)
	}
}
