package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/internal/cli"
	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
)

// pending is a real scheduler's dump, whose right answers are known.
const pending = "../../framework/fit/testdata/pending.yaml"

type run struct {
	code           int
	stdout, stderr string
}

func invoke(stdin string, args ...string) run {
	var out, errs bytes.Buffer
	code := cli.Main(context.Background(), append([]string{"nodefit"}, args...), cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &errs})
	return run{code, out.String(), errs.String()}
}

type finding struct {
	Severity, Reason, Object, Feature, Path, Message, File, Problem, Remedy, Check string
	Line                                                                           int
	Already                                                                        bool
}

type output struct {
	Findings []finding
	Result   json.RawMessage
	Summary  struct {
		Release          string
		Ignored          int
		Read, PassedOver map[string]int
		PassedOverFiles  []input.Unused
		Assumed, Notes   []string
	}
}

// invokeJSON runs a subcommand, which is the first argument.
func invokeJSON(t *testing.T, wantCode int, stdin string, args ...string) (o output) {
	t.Helper()
	r := invoke(stdin, slices.Insert(args, 1, "-o", "json")...)
	require.Equal(t, wantCode, r.code, "%s%s", r.stderr, r.stdout)
	require.NoError(t, json.Unmarshal([]byte(r.stdout), &o), r.stderr)
	for _, f := range o.Findings {
		require.NotEmpty(t, f.Problem)
		require.Contains(t, report.Reasons(), report.Reason(f.Reason))
	}
	return o
}

// brief has a line like "error Unschedulable Pod/default/web NodePorts" for each finding.
func (o output) brief() (lines []string) {
	for _, f := range o.Findings {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(f.Severity, " ", f.Reason, " ", f.Object, " ", f.Check, map[bool]string{true: " already"}[f.Already])), " "))
	}
	return lines
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	name = filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

func node(name, more string) string {
	return fmt.Sprintf(`---
{apiVersion: v1, kind: Node, metadata: {name: %[1]s, labels: {kubernetes.io/hostname: %[1]s}}, status: {capacity: {cpu: "4", memory: 8Gi, pods: "110"},
 allocatable: {cpu: "4", memory: 8Gi, pods: "110"}, nodeInfo: {kubeletVersion: v1.37.1}, %s}}
`, name, more)
}

func cpu(amount string) string {
	return `containers: [{name: app, image: app, resources: {requests: {cpu: "` + amount + `"}}}]`
}

const (
	restartsAll = `containers: [{name: app, image: app, restartPolicyRules: [{action: RestartAllContainers}]}]`
	declaresIt  = `declaredFeatures: [RestartAllContainersOnContainerExits]`
)

func pod(name, phase, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]}, spec: {%s}, status: {phase: %s}}\n", name, spec, phase)
}

func workload(kind, name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {selector: {}, template: {spec: {%s}}}}\n", kind, name, spec)
}
