package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	_ "unsafe" // for linkname

	"github.com/spf13/pflag"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	cliflag "k8s.io/component-base/cli/flag"
	_ "k8s.io/component-base/logs/json/register" // as the kubelet's main does
	"k8s.io/kubelet/config/v1beta1"
	"k8s.io/kubernetes/cmd/kubelet/app/options"
	"k8s.io/kubernetes/pkg/kubelet/apis/config"
	conversion "k8s.io/kubernetes/pkg/kubelet/apis/config/v1beta1"
	"k8s.io/kubernetes/pkg/kubelet/apis/config/validation"
)

//go:linkname flagPrecedence k8s.io/kubernetes/cmd/kubelet/app.kubeletConfigFlagPrecedence
func flagPrecedence(kc *config.KubeletConfiguration, args []string) error

const (
	header    = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
	mainFile  = "config.yaml"
	dropInDir = "conf.d"
)

var defaultGates = utilfeature.DefaultMutableFeatureGate

// start is one kubelet on its way up.
type start struct {
	question
	answer answer
	flags  *options.KubeletFlags
	kc     *config.KubeletConfiguration
}

// refuse records an error, if there is one, with each of its parts.
func (s *start) refuse(about string, err error) {
	var aggregate utilerrors.Aggregate
	if errors.As(err, &aggregate) {
		for _, part := range aggregate.Errors() {
			s.refuse(about, part)
		}
	} else if err != nil {
		s.answer.Refusals = append(s.answer.Refusals, refusal{about, strings.ReplaceAll(err.Error(), must(os.Getwd()), "/etc/kubelet")})
	}
}

func ask(q question) answer {
	gates := defaultGates.DeepCopy()
	utilfeature.DefaultMutableFeatureGate, utilfeature.DefaultFeatureGate = gates, gates
	useCgroupV2(!q.CgroupV1)
	s := &start{question: q}
	for _, step := range []func(){s.parseFlags, s.loadFiles, s.validate, s.runParsers, s.startManagers} {
		if step(); len(s.answer.Refusals) > 0 {
			slices.SortFunc(s.answer.Refusals, func(a, b refusal) int { return strings.Compare(a.Message, b.Message) })
			return answer{Refusals: s.answer.Refusals}
		}
	}

	s.answer.Settings, s.answer.Gates, s.answer.Labels = versioned(s.kc), map[string]bool{}, s.flags.NodeLabels
	for key, usual := range emptyFile() {
		if value, set := s.answer.Settings[key]; !set {
			s.answer.Settings[key] = nil
		} else if reflect.DeepEqual(value, usual) {
			delete(s.answer.Settings, key)
		}
	}
	// Asking about every gate is slow, so it is done only when one setting may have changed others.
	_, setsAlpha := s.kc.FeatureGates["AllAlpha"]
	_, setsBeta := s.kc.FeatureGates["AllBeta"]
	for name := range gates.GetAll() {
		if _, isSet := s.kc.FeatureGates[string(name)]; (isSet || setsAlpha || setsBeta) && gates.Enabled(name) != defaultGates.Enabled(name) {
			s.answer.Gates[string(name)] = gates.Enabled(name)
		}
	}
	return s.answer
}

func newFlagSet(flags *options.KubeletFlags, kc *config.KubeletConfiguration) *pflag.FlagSet {
	set := pflag.NewFlagSet("kubelet", pflag.ContinueOnError)
	set.SetNormalizeFunc(cliflag.WordSepNormalizeFunc)
	set.SetOutput(io.Discard)
	flags.AddFlags(set)
	options.AddKubeletConfigFlags(set, kc)
	options.AddGlobalFlags(set)
	return set
}

func (s *start) parseFlags() {
	s.flags, s.kc = options.NewKubeletFlags(), must(options.NewKubeletConfiguration())
	if len(s.Args) == 0 {
		return
	}
	defer func() {
		if cause := recover(); cause != nil {
			if !strings.Contains(fmt.Sprint(cause), "IPVar") {
				panic(cause) // Only an address after an empty one makes the parser panic.
			}
			s.refuse("address healthz-bind-address", fmt.Errorf("%v", cause))
		}
	}()
	set := newFlagSet(s.flags, s.kc)
	if err := set.Parse(s.Args); err != nil {
		s.refuse("", err)
		return
	}
	if set.NArg() > 0 {
		s.refuse("arguments", fmt.Errorf("unexpected argument %s", set.Arg(0)))
	}
	s.refuse("featureGates", utilfeature.DefaultMutableFeatureGate.SetFromMap(s.kc.FeatureGates))
	s.refuse("node-labels", options.ValidateKubeletFlags(s.flags))
}

func (s *start) loadFiles() {
	if len(s.Files) == 0 {
		return
	}
	defer func() {
		if cause := recover(); cause != nil {
			if !strings.Contains(fmt.Sprint(cause), "while setting defaults") {
				panic(cause) // Only bad gates make the kubelet panic.
			}
			s.refuse("featureGates", fmt.Errorf("%v", cause))
		}
	}()
	var err error
	if s.kc, err = load(s.Files[0]); err == nil && len(s.Files) > 1 {
		check(errors.Join(os.RemoveAll(dropInDir), os.Mkdir(dropInDir, 0o700)))
		for i, dropIn := range s.Files[1:] {
			check(os.WriteFile(filepath.Join(dropInDir, fmt.Sprint(i, ".conf")), []byte(dropIn), 0o600))
		}
		_, err = invoke(mergeKubeletConfigurations, s.kc, dropInDir)
	}
	if err != nil {
		s.refuse("file", err)
		return
	}
	check(flagPrecedence(s.kc, s.Args))
	s.refuse("featureGates", utilfeature.DefaultMutableFeatureGate.SetFromMap(s.kc.FeatureGates))
}

func load(content string) (*config.KubeletConfiguration, error) {
	check(os.WriteFile(mainFile, []byte(content), 0o600))
	loaded, err := invoke(loadConfigFile, mainFile)
	return loaded.(*config.KubeletConfiguration), err
}

func (s *start) validate() {
	s.refuse("", validation.ValidateKubeletConfiguration(s.kc, utilfeature.DefaultFeatureGate))
}

// versioned returns the settings as a file would have them, with paths below /etc/kubelet.
func versioned(internal *config.KubeletConfiguration) object {
	external := &v1beta1.KubeletConfiguration{}
	check(conversion.Convert_config_KubeletConfiguration_To_v1beta1_KubeletConfiguration(internal, external, nil))
	external.Logging.FlushFrequency.SerializeAsString = true
	return relocated(asObject(external), must(os.Getwd())).(object)
}

// relocated keeps the oracle's scratch directory out of its answers.
func relocated(tree any, dir string) any {
	switch tree := tree.(type) {
	case string:
		if rest, inside := strings.CutPrefix(tree, dir); inside {
			return "/etc/kubelet" + rest
		}
		if rest, beside := strings.CutPrefix(tree, filepath.Dir(dir)+"/"); beside {
			return "/etc/" + rest
		}
	case object:
		for key, member := range tree {
			tree[key] = relocated(member, dir)
		}
	}
	return tree
}

var emptyFile = sync.OnceValue(func() object {
	current := utilfeature.DefaultMutableFeatureGate
	utilfeature.DefaultMutableFeatureGate, utilfeature.DefaultFeatureGate = defaultGates, defaultGates
	defer func() { utilfeature.DefaultMutableFeatureGate, utilfeature.DefaultFeatureGate = current, current }()
	return versioned(must(load(header)))
})
