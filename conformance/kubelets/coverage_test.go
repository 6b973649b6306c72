package kubelets

import (
	"flag"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	profile  = flag.String("profile", "", "the suite's coverage of the oracle's validation package")
	rulesDir = flag.String("rules", "", "the source of that package")
)

// unreachable has a word from the condition of each rule that no file can reach, and why.
var unreachable = map[string]string{
	"features.ImageMaximumGCAge":                   "the gate is locked on",
	"!localFeatureGate.Enabled(features.NodeSwap)": "the gate is locked on",
	"SetFromMap":                    "bad gates are refused before the validation",
	"localFeatureGate.Validate()":   "bad gates are refused before the validation",
	"MemoryThrottlingFactor == nil": "it has a default, and no flag",
	`PodLogsDir == ""`:              "it has a default, and no flag",
}

// lockedLater are gates whose rules are out of reach only where they are locked on.
var lockedLater = map[string]string{
	"CPUCFSQuotaPeriod": "CustomCPUCFSQuotaPeriod",
	"NodeLogQuery":      "NodeLogQuery",
}

var profileLine = regexp.MustCompile(`(?m)^(.+):(\d+)\.\d+,\S+ [1-9]\d* (\d+)$`)

// TestEveryConfigRuleFired reads the coverage of an earlier run of the suite.
func TestEveryConfigRuleFired(t *testing.T) {
	if *profile == "" {
		t.Skip("conformance/run test runs this after the others")
	}
	excuses := slices.Collect(maps.Keys(unreachable))
	gates := readFacts[facts](t).Gates
	for constant, gate := range lockedLater {
		if gates[gate].Locked {
			excuses = append(excuses, "!localFeatureGate.Enabled(features."+constant+")")
		}
	}
	data, err := os.ReadFile(*profile)
	require.NoError(t, err)
	blocks, fired := profileLine.FindAllStringSubmatch(string(data), -1), 0
	for _, block := range blocks {
		if block[3] != "0" {
			fired++
			continue
		}
		source, err := os.ReadFile(filepath.Join(*rulesDir, path.Base(block[1])))
		require.NoError(t, err)
		line, err := strconv.Atoi(block[2])
		require.NoError(t, err)
		// A block begins on the line of its condition, or on the next.
		condition := strings.Join(strings.Split(string(source), "\n")[line-2:line], "\n")
		if !slices.ContainsFunc(excuses, func(word string) bool { return strings.Contains(condition, word) }) {
			t.Errorf("no configuration reached %s:%d\n%s", path.Base(block[1]), line, condition)
		}
	}
	t.Logf("reached %d of the %d blocks", fired, len(blocks))
	require.Greater(t, fired, 150)
}
