// Package kubelets holds kubeletconfig to one release's kubelet. The kubelet's
// side is a program that answers in JSON lines, or a recording of it, so this
// module links no code of k8s.io/kubernetes.
package kubelets

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/release"
)

var (
	target release.Version
	oracle = flag.String("oracle", "", "the release's kubeletoracle; without it, the recording is replayed")
	counts = flag.String("counts", "", "the directory for the oracle's coverage counts")
	update = flag.Bool("update", false, "rewrite the release's part of the tables")
	record = flag.Bool("record", false, "write the oracle's answers to the release's recording")
)

func TestMain(m *testing.M) {
	flag.TextVar(&target, "release", release.MustParse("1.34"), "the release to compare with")
	os.Exit(m.Run())
}

type object = map[string]any

// The types from here to exchange are those of kubeletoracle, which describes them.

type facts struct {
	Gates map[string]struct {
		Stage           string
		Default, Locked bool
		Dependencies    []string
	}
	Fields map[string]struct {
		Kind, Default string
		Optional      bool
	}
	Flags map[string]struct {
		Syntax, Field      string
		Deprecated, Global bool
	}
	EmptyFile object
}

type question struct {
	Files    []string            `json:"files,omitempty"`
	Args     []string            `json:"args,omitempty"`
	CgroupV1 bool                `json:"cgroupV1,omitempty"`
	Capacity corev1.ResourceList `json:"capacity"`
}

type refusal struct{ About, Message string }

type answer struct {
	Refusals              []refusal
	Settings              object
	Gates                 map[string]bool
	Labels                map[string]string
	Capacity, Allocatable corev1.ResourceList
}

// exchange is a line of a recording, whose first line is the release's facts.
type exchange[Answer any] struct {
	Question question `json:"question"`
	Answer   Answer   `json:"answer"`
}

func recordingPath() string { return "../retired/v" + target.String() + "/answers.jsonl.gz" }

func openRecording(t *testing.T) *json.Decoder {
	t.Helper()
	data, err := os.ReadFile(recordingPath())
	require.NoError(t, err)
	lines, err := gzip.NewReader(bytes.NewReader(data))
	require.NoError(t, err)
	return json.NewDecoder(lines)
}

func runOracle(ctx context.Context, input io.Reader, args ...string) (*json.Decoder, error) {
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, *oracle, args...)
	command.Env = append(os.Environ(), "GOCOVERDIR="+*counts)
	command.Stdin, command.Stderr = input, &complaints
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, complaints.Bytes()[max(0, complaints.Len()-4000):])
	}
	return json.NewDecoder(bytes.NewReader(output)), nil
}

func readFacts[Facts any](t *testing.T) (f Facts) {
	t.Helper()
	if *oracle == "" {
		require.NoError(t, openRecording(t).Decode(&f))
		return f
	}
	output, err := runOracle(t.Context(), nil, "facts")
	require.NoError(t, err)
	require.NoError(t, output.Decode(&f))
	return f
}

// ask shares the questions among several oracles, since each has global state and answers one at a time.
func ask[Answer any](t *testing.T, questions []question) []exchange[Answer] {
	t.Helper()
	exchanges := make([]exchange[Answer], len(questions))
	errs := make([]error, min(runtime.GOMAXPROCS(0), 8, len(questions)))
	var oracles sync.WaitGroup
	for n := range errs {
		oracles.Go(func() {
			var input bytes.Buffer
			for i := n; i < len(questions); i += len(errs) {
				input.Write(encode(questions[i]))
			}
			output, err := runOracle(t.Context(), &input)
			for i := n; i < len(questions) && err == nil; i += len(errs) {
				exchanges[i].Question = questions[i]
				err = output.Decode(&exchanges[i].Answer)
			}
			errs[n] = err
		})
	}
	oracles.Wait()
	require.NoError(t, errors.Join(errs...))
	return exchanges
}

// allExchanges asks the oracle the seeded questions, or else reads those that were recorded.
func allExchanges(t *testing.T, f facts) (exchanges []exchange[answer]) {
	t.Helper()
	if *oracle != "" {
		return ask[answer](t, questions(f))
	}
	lines := openRecording(t)
	require.NoError(t, lines.Decode(&facts{}))
	for {
		var e exchange[answer]
		err := lines.Decode(&e)
		if errors.Is(err, io.EOF) {
			return exchanges
		}
		require.NoError(t, err)
		exchanges = append(exchanges, e)
	}
}

func TestRecord(t *testing.T) {
	if !*record {
		t.Skip("conformance/run record runs this")
	}
	var file bytes.Buffer
	compressed, err := gzip.NewWriterLevel(&file, gzip.BestCompression)
	require.NoError(t, err)
	lines := json.NewEncoder(compressed)
	require.NoError(t, lines.Encode(readFacts[json.RawMessage](t)))
	for _, e := range ask[json.RawMessage](t, questions(readFacts[facts](t))) {
		require.NoError(t, lines.Encode(e))
	}
	require.NoError(t, compressed.Close())
	require.NoError(t, os.WriteFile(recordingPath(), file.Bytes(), 0o644))
}
