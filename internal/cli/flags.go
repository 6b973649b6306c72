package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/pflag"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

// outputFlags are those of every subcommand.
type outputFlags struct {
	format          string
	ignore, exclude []string
	all, strict     bool
}

func (o *outputFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.exclude, "exclude", nil, "leave out the files and directories that match a `pattern`, such as charts or '*-patch.yaml'")
	flags.StringArrayVar(&o.ignore, "ignore", nil, "silence `findings` by reason, by object, or both: DeprecatedLabel, 'Pod/test/*', NoRoom:Job/ml/train")
	flags.StringVarP(&o.format, "output", "o", "text", "the `format`: text, json, sarif or github")
	flags.BoolVar(&o.all, "all", false, "also list what fits, and cut no list short")
	flags.BoolVar(&o.strict, "strict", false, "exit with 1 for warnings too")
}

func (o *outputFlags) validate() (ignores []report.Ignore, err error) {
	if !slices.Contains([]string{"text", "json", "sarif", "github"}, o.format) {
		return nil, fmt.Errorf("--output is %s; use text, json, sarif or github", text.Quote(o.format))
	}
	for _, pattern := range o.exclude {
		if pattern == "" || !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("--exclude: %s is not a pattern of paths, like charts/*/templates", text.Quote(pattern))
		}
	}
	var checks []string
	for _, check := range fit.Checks() {
		checks = append(checks, check.Name)
	}
	for _, rule := range kubeletconfig.Rules() {
		checks = append(checks, rule.ID)
	}
	for _, value := range o.ignore {
		ignore, err := report.ParseIgnore(value, checks)
		if err != nil {
			return nil, fmt.Errorf("--ignore: %w", err)
		}
		ignores = append(ignores, ignore)
	}
	return ignores, nil
}

// singleValue is a flag that is given at most once, and is not empty. An empty
// value is usually a shell variable that was not set, and a second one would hide the first.
type singleValue struct{ into *string }

// SingleVar defines a flag whose value is refused if it is empty or comes twice.
func SingleVar(flags *pflag.FlagSet, into *string, name, shorthand, usage string) {
	flags.VarP(singleValue{into}, name, shorthand, usage)
}

func (v singleValue) Type() string   { return "string" }
func (v singleValue) String() string { return *v.into }

func (v singleValue) Set(value string) error {
	switch {
	case value == "":
		return errors.New("it is empty")
	case *v.into != "":
		return errors.New("the flag is given twice")
	}
	*v.into = value
	return nil
}

// clusterFlags say where a cluster comes from, and what its control plane is.
type clusterFlags struct {
	files                   []string
	sample, live            bool
	kubeContext, kubeconfig string
	release                 string
	gates                   map[string]string
}

func (c *clusterFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&c.files, "filename", "f", nil, "a `file`, a directory or - to read, as if it were an argument")
	flags.BoolVar(&c.live, "live", false, "read the cluster through kubectl, beside any files")
	SingleVar(flags, &c.kubeContext, "context", "", "with --live, the `name` of kubectl's context")
	SingleVar(flags, &c.kubeconfig, "kubeconfig", "", "with --live, kubectl's configuration `file`")
	flags.BoolVar(&c.sample, "sample", false, "read a small built-in cluster")
	SingleVar(flags, &c.release, "release", "", "the control plane's `version`; without it, that of the live cluster or of the newest kubelet")
	flags.StringToStringVar(&c.gates, "feature-gates", nil, "the control plane's `gates` that are not at their defaults, as A=true,B=false")
	flags.Lookup("feature-gates").DefValue = ""
}

func (c *clusterFlags) featureGates(v release.Version) (release.FeatureGates, error) {
	overrides := map[string]bool{}
	for name, value := range c.gates {
		on, err := strconv.ParseBool(value)
		if err != nil {
			return release.FeatureGates{}, fmt.Errorf("--feature-gates: set %s to true or false", text.Quote(name))
		}
		overrides[name] = on
	}
	gates := release.Gates(v, overrides)
	if err := gates.Validate(); err != nil {
		return gates, fmt.Errorf("--feature-gates: %w", err)
	}
	return gates, nil
}
