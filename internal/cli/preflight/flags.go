package preflight

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"
	k8slabels "k8s.io/apimachinery/pkg/labels"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/cli"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

const usage = `Tells which pods need a feature that their nodes do not declare.

  preflight [flags] FILE|DIR|-...
  kubectl get nodes,pods,deployments -A -o json | preflight --release 1.37 -
  preflight --kubelet-version 1.38 --kubelet-config config.yaml --selector pool=x cluster.json

Exits with 0 if it finds no error, 1 if it finds some, and 2 if the input is unusable.

It judges declared features only. The command nodefit also judges resources,
selectors, volumes and the rest. Try: go run ./cmd/nodefit check --sample

`

type options struct {
	inputs              []string
	output              string
	release             release.Version
	releaseGiven        bool
	sample, all, strict bool

	kubeletVersion           release.Version
	kubeletConfig, configDir string
	selector                 k8slabels.Selector
	runtime                  map[features.Capability]bool
	host                     kubeletconfig.Option
}

func parseFlags(args []string, help io.Writer) (options, error) {
	var o options
	flags := pflag.NewFlagSet("preflight", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() { _, _ = io.WriteString(help, usage+flags.FlagUsages()) }
	releaseText := flags.String("release", release.Latest().String(), "the control plane's `version`")
	flags.StringVarP(&o.output, "output", "o", "text", "the `format`: text or json")
	flags.BoolVar(&o.all, "all", false, "also list the needs that are met")
	flags.BoolVar(&o.strict, "strict", false, "exit with 1 for warnings too")
	flags.BoolVar(&o.sample, "sample", false, "read a built-in cluster; implies --all")
	kubeletText := flags.String("kubelet-version", "", "predict for nodes that run this kubelet `version`")
	cli.SingleVar(flags, &o.kubeletConfig, "kubelet-config", "", "that kubelet's configuration `file`; without it, the defaults")
	cli.SingleVar(flags, &o.configDir, "config-dir", "", "that kubelet's drop-in `directory`")
	selector := flags.StringP("selector", "l", "", "the nodes that get that kubelet, by `labels`; without it, all")
	runtime := flags.StringSlice("runtime", nil, "`capabilities` of their runtime, such as MountOptions or MountOptions=false")
	host := flags.String("host", "linux", "their `kind`: linux, linux-cgroupv1 or windows")
	if err := flags.Parse(args); err != nil {
		return o, fmt.Errorf("%w; see --help", err)
	}
	o.inputs, o.releaseGiven, o.all = flags.Args(), flags.Changed("release"), o.all || o.sample

	var err error
	if o.release, err = release.Parse(*releaseText); err != nil {
		return o, fmt.Errorf("--release: %w", err)
	}
	predicts := flags.Changed("kubelet-version")
	for _, name := range []string{"kubelet-config", "config-dir", "selector", "runtime", "host"} {
		if flags.Changed(name) && !predicts {
			return o, fmt.Errorf("--%s needs --kubelet-version", name)
		}
	}
	switch {
	case o.output != "text" && o.output != "json":
		return o, fmt.Errorf("--output is %q; use text or json", o.output)
	case o.sample && len(o.inputs) > 0:
		return o, errors.New("--sample takes no files")
	case !o.sample && !predicts && len(o.inputs) == 0:
		return o, errors.New("name a file, a directory or - to read, or try --sample; see --help")
	case !predicts:
		return o, nil
	}
	if o.kubeletVersion, err = release.Parse(*kubeletText); err != nil {
		return o, fmt.Errorf("--kubelet-version: %w", err)
	}
	if o.selector, err = k8slabels.Parse(*selector); err != nil {
		return o, fmt.Errorf("--selector: %w", err)
	}
	if o.host, err = cli.ParseHost(*host); err != nil {
		return o, err
	}
	o.runtime, err = cli.ParseRuntime(*runtime)
	return o, err
}

// heading says what the answers rest on.
func (o options) heading() []string {
	if !o.sample && len(o.inputs) == 0 {
		return nil
	}
	assumed := fmt.Sprintf("Release %s.", o.release)
	switch {
	case !o.releaseGiven:
		assumed = fmt.Sprintf("Release %s assumed, the latest known; set --release.", o.release)
	case !o.release.AtLeast(releases.FirstWithDeclaredFeatures):
		assumed = fmt.Sprintf("Release %s is older than declared features, so nothing needs one.", o.release)
	case !o.release.IsKnown():
		assumed = fmt.Sprintf("Release %s is newer than this program knows, and is answered as %s.", o.release, o.release.Nearest())
	}
	return []string{assumed, "Only declared features are judged, not resources or selectors."}
}
