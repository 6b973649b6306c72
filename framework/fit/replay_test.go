package fit_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/release"
)

// TestReplay gives this one build the clusters and pods on which each release's
// scheduler plugins have answered. conformance/run generate writes the files.
func TestReplay(t *testing.T) {
	for _, v := range release.Known() {
		data, err := os.ReadFile("testdata/replay_" + v.String() + ".jsonl")
		require.NoError(t, err)
		var cluster *fit.Cluster
		refused := sets.Set[string]{}
		for line := range bytes.Lines(data) {
			var record struct {
				Gates    map[string]bool
				Objects  []*unstructured.Unstructured
				Pod      *unstructured.Unstructured
				Refusing map[string][]string
			}
			require.NoError(t, json.Unmarshal(line, &record))
			if record.Pod == nil {
				cluster = clusterWith(t, fit.Options{Release: v, Gates: release.Gates(v, record.Gates)}, record.Objects...)
				continue
			}
			for nodeName, plugins := range record.Refusing {
				verdict := check(t, cluster, view(record.Pod), nodeName)
				want, got := sets.New(plugins...), sets.Set[string]{}
				for _, reason := range verdict.Reasons {
					if reason.By == fit.Scheduler && (reason.Answer == fit.No || want.Has(reason.Check) && mayBeUnknown.Has(reason.Check)) {
						got.Insert(reason.Check)
					}
					if reason.Answer == fit.No {
						refused.Insert(reason.Check)
					}
				}
				require.Equal(t, sets.List(want), sets.List(got), "%s on %s: %v\n%s", v, nodeName, verdict, line)
			}
		}
		assert.GreaterOrEqual(t, refused.Len(), 15, "%s: only %v refused", v, sets.List(refused))
	}
}

// mayBeUnknown has the plugins of which a part is left undecided.
var mayBeUnknown = sets.New("VolumeBinding", "DynamicResources")
