package kubelets

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/internal/history"
	"github.com/nodefit/nodefit/kubeletconfig"
)

func word(present bool, word string) string {
	if present {
		return " " + word
	}
	return ""
}

func TestGeneratedTables(t *testing.T) {
	f := readFacts[facts](t)
	gates, fields, flags := history.Column{}, history.Column{}, history.Column{}
	for name, gate := range f.Gates {
		gates[name] = gate.Stage + word(gate.Default, "on") + word(gate.Locked, "locked") +
			word(len(gate.Dependencies) > 0, "needs:"+strings.Join(gate.Dependencies, ","))
	}
	for path, field := range f.Fields {
		fields[path] = field.Kind + word(field.Optional, "optional") + word(field.Default != "", "default:"+field.Default)
	}
	for name, flag := range f.Flags {
		flags[name] = flag.Syntax + word(flag.Deprecated, "deprecated") + word(flag.Global, "global") + word(flag.Field != "", "field:"+flag.Field)
	}
	releases := kubeletconfig.Releases()
	for path, column := range map[string]history.Column{
		"../../release/gates_gen.tsv": gates, "../../kubeletconfig/fields_gen.tsv": fields, "../../kubeletconfig/flags_gen.tsv": flags,
	} {
		committed, err := os.ReadFile(path)
		require.NoError(t, err)
		table := history.Parse(string(committed), releases[0].Minor(), releases[len(releases)-1].Minor())
		if table[target.Minor()] = column; *update {
			require.NoError(t, os.WriteFile(path, []byte(table.String()), 0o600))
		} else {
			require.Equal(t, table.String(), string(committed), "%s is stale; run conformance/run generate", path)
		}
	}
}
