package framework_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/podutil"
	"github.com/nodefit/nodefit/release"
)

// TestReplay gives this one build the pods on which each release's own code
// has answered. conformance/run generate writes the files.
func TestReplay(t *testing.T) {
	fw := framework.Default()
	for _, v := range release.Known() {
		data, err := os.ReadFile("testdata/replay_" + v.String() + ".jsonl")
		require.NoError(t, err)
		fired := map[string]bool{}
		for line := range bytes.Lines(data) {
			var want struct {
				Old, New           json.RawMessage
				Scheduling, Update matching.Set
				Gates              map[string]bool
				Totals             corev1.ResourceRequirements
			}
			require.NoError(t, json.Unmarshal(line, &want))
			oldPod, newPod := parsePod(t, string(want.Old)), parsePod(t, string(want.New))

			scheduling, err := fw.InferForPodScheduling(newPod, v)
			require.NoError(t, err)
			assert.Equal(t, want.Scheduling, scheduling, "%s: %s", v, line)
			update, err := fw.InferForPodUpdate(oldPod, newPod, v)
			require.NoError(t, err)
			assert.Equal(t, want.Update, update, "%s: %s", v, line)
			totals, err := podutil.NewAccounting(v, release.Gates(v, want.Gates)).FromJSON(want.New)
			require.NoError(t, err)
			assert.True(t, equality.Semantic.DeepEqual(want.Totals, totals), "%s: got %v for %s", v, totals, line)

			for _, name := range append(scheduling.Names(), update.Names()...) {
				fired[name] = true
			}
		}
		for _, d := range fw.Descriptors() {
			assert.Equal(t, d.AppliesTo(v) && (!d.Scheduling.IsZero() || !d.Update.IsZero()), fired[d.Name], "%s in %s", d.Name, v)
		}
	}
}
