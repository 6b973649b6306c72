package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

// kubeletFlags describe a kubelet, for the subcommands kubelet and upgrade.
type kubeletFlags struct {
	version, base, configDir, host string
	runtime                        []string
	// args are the kubelet's own flags, which come after "--".
	args []string
}

func (k *kubeletFlags) register(flags *pflag.FlagSet) {
	SingleVar(flags, &k.version, "kubelet-version", "", "the kubelet's `version` (required)")
	SingleVar(flags, &k.configDir, "config-dir", "", "the kubelet's drop-in `directory`")
	SingleVar(flags, &k.base, "base", "", "the settings that an installer's file is applied over, such as a `file` with a node's /configz")
	SingleVar(flags, &k.host, "host", "", "the `kind` of host: linux, linux-cgroupv1 or windows")
	flags.StringSliceVar(&k.runtime, "runtime", nil, "`capabilities` of the container runtime, such as MountOptions or MountOptions=false")
}

// parse returns the version and the host, and takes the kubelet's own flags off the arguments.
func (k *kubeletFlags) parse(flags *pflag.FlagSet, args []string) (v release.Version, host []kubeletconfig.Option, files []string, err error) {
	if files = args; flags.ArgsLenAtDash() >= 0 {
		files, k.args = args[:flags.ArgsLenAtDash()], args[flags.ArgsLenAtDash():]
	}
	if k.version == "" {
		return v, nil, nil, errors.New("give --kubelet-version, such as " + release.Latest().String())
	}
	if v, err = release.Parse(k.version); err != nil {
		return v, nil, nil, fmt.Errorf("--kubelet-version: %w", err)
	}
	kind, err := ParseHost(cmp.Or(k.host, "linux"))
	if err != nil {
		return v, nil, nil, err
	}
	runtime, err := ParseRuntime(k.runtime)
	return v, []kubeletconfig.Option{kind, kubeletconfig.WithRuntime(runtime)}, files, err
}

// ParseHost reads the value of --host.
func ParseHost(kind string) (kubeletconfig.Option, error) {
	option, known := map[string]kubeletconfig.Option{"linux": nil, "linux-cgroupv1": kubeletconfig.OnCgroupV1(), "windows": kubeletconfig.OnWindows()}[kind]
	if !known {
		return nil, fmt.Errorf("--host is %s; use linux, linux-cgroupv1 or windows", text.Quote(kind))
	}
	return option, nil
}

// ParseRuntime reads the values of --runtime.
func ParseRuntime(entries []string) (map[features.Capability]bool, error) {
	known := map[features.Capability]bool{}
	for _, d := range features.Builtin() {
		for _, capability := range d.Runtime {
			known[capability] = true
		}
	}
	stated := map[features.Capability]bool{}
	for _, entry := range entries {
		name, value, hasValue := strings.Cut(entry, "=")
		capable, err := strconv.ParseBool(value)
		if !known[features.Capability(name)] || hasValue && err != nil {
			return nil, fmt.Errorf("--runtime has %s; use one of %v, alone or with =false", text.Quote(entry), slices.Sorted(maps.Keys(known)))
		}
		stated[features.Capability(name)] = capable || !hasValue
	}
	return stated, nil
}

// settings is one pool's configuration, with the files that it came from.
type settings struct {
	*kubeletconfig.Config
	// pool has no file if the settings are only flags or defaults.
	pool input.Pool
	// main is the file with the whole KubeletConfiguration, if there is one.
	main      *input.SettingsFile
	configDir string
	args      []string
}

// readBase reads the file of --base, or returns nil without that flag.
func (s *session) readBase(k *kubeletFlags) (*input.SettingsFile, error) {
	if k.base == "" {
		return nil, nil
	}
	base, err := s.reader.ReadSettingsFile(k.base)
	if err != nil {
		return nil, err
	}
	if _, err := kubeletconfig.Parse(base.Text); err != nil {
		return nil, &input.Problem{File: base.File, Problem: err.Error()}
	}
	return base, nil
}

// settingsOf puts together a base, a pool, the drop-ins and the flags.
func (k *kubeletFlags) settingsOf(pool input.Pool, base *input.SettingsFile) (_ settings, err error) {
	s := settings{pool: pool, main: base, configDir: k.configDir, args: k.args}
	if pool.SettingsFile != nil && (base == nil || len(pool.Overlays) == 0) {
		if _, err := kubeletconfig.Parse(pool.Text); err == nil {
			s.main = pool.SettingsFile
		}
	}
	if k.configDir != "" && s.main == nil {
		return s, errors.New("--config-dir needs a KubeletConfiguration to apply the drop-ins to; give one, or --base")
	}
	var whole *kubeletconfig.Config
	if k.configDir != "" {
		if whole, err = kubeletconfig.ParseFS(s.main.Text, os.DirFS(k.configDir)); err != nil {
			return s, &input.Problem{File: k.configDir, Problem: err.Error()}
		}
	} else if base != nil {
		whole, _ = kubeletconfig.Parse(base.Text) // readBase has parsed it.
	}
	if k.configDir != "" {
		s.Config, err = kubeletconfig.FromOverlays(whole, pool.Overlays...)
	} else {
		s.Config, err = pool.Config(whole)
	}
	if err == nil && len(k.args) > 0 {
		s.Config, err = s.WithFlags(k.args...)
	}
	if err != nil && pool.SettingsFile != nil {
		err = &input.Problem{File: pool.File, Problem: err.Error()}
	}
	return s, err
}

// name is that of the object in findings, like KubeletConfiguration/config.yaml.
func (s settings) name() string {
	if s.pool.SettingsFile == nil {
		return "KubeletConfiguration/" + cmp.Or(s.pool.Name, "defaults")
	}
	return "KubeletConfiguration/" + cmp.Or(s.pool.Name, s.pool.File)
}

// finding names the file and the line that set the value.
func (s settings) finding(found kubeletconfig.Finding) report.Finding {
	f := report.Finding{Severity: report.Severity(found.Severity), Reason: report.KubeletConfig, Check: found.Rule, Object: s.name(),
		Path: found.Path, Problem: found.Problem, Remedy: found.Remedy}
	file, keys := s.pool.SettingsFile, []string{}
	for _, step := range decode.ParsePath(found.Path) {
		if !step.InList {
			keys = append(keys, step.Key)
		}
	}
	switch source := found.Source; {
	case source.Kind == kubeletconfig.SourceDropIn:
		file, _ = new(input.Reader).ReadSettingsFile(filepath.Join(s.configDir, source.Name))
	case source.Kind == kubeletconfig.SourceFlag && source.Name == "":
		// The fault is in the command line as a whole, so there is no flag to name.
	case source.Kind == kubeletconfig.SourceFlag:
		if keys = []string{strings.TrimPrefix(source.Name, "--")}; !strings.HasPrefix(found.Path, "--") {
			f.Path += " (" + source.Name + ")"
		}
		if slices.ContainsFunc(s.args, func(arg string) bool { return arg == source.Name || strings.HasPrefix(arg, source.Name+"=") }) {
			file = nil
		}
	case source.Kind == kubeletconfig.SourceFile && source.Name == "":
		file = cmp.Or(s.main, file)
	case source.Kind == kubeletconfig.SourceDefault:
		keys = nil
	}
	if file != nil {
		f.File, f.Line = file.File, file.LineOf(s.pool.Name, keys...)
	}
	return f
}

// validate returns the findings for a kubelet of one release.
func (s settings) validate(v release.Version, host []kubeletconfig.Option) (findings []report.Finding, starts bool) {
	found := s.Validate(v, host...)
	for _, each := range found {
		// The subcommands say in their own words that the settings are partial, with the flag that cures it.
		if isAboutAll := each.Reason == kubeletconfig.ReasonNotRead && each.Path == "" && each.Source == (kubeletconfig.Source{}); !isAboutAll {
			findings = append(findings, s.finding(each))
		}
	}
	return findings, found.Err() == nil
}
