package kubeletconfig

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nodefit/nodefit/internal/text"
)

// FromFlags returns the configuration of a kubelet that has no config file, and
// so has the older defaults that go with that. See [Config.WithFlags].
func FromFlags(args ...string) (*Config, error) { return (&Config{noFile: true}).WithFlags(args...) }

// WithFlags returns a copy with more arguments on the kubelet's command line,
// without the program's name. As in the kubelet, flags win over the files;
// --feature-gates merges with them by name, and any other map replaces theirs.
//
// Which flags exist depends on the release, so [Config.Validate] judges them. It
// opens no file, and warns of a --config or --config-dir whose content was not given.
// WithFlags fails only beyond [MaxSize].
func (c *Config) WithFlags(args ...string) (*Config, error) {
	c = c.clone()
	if err := c.addFlags(args); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Config) addFlags(args []string) error {
	for _, arg := range args {
		c.size += len(arg) + 1
	}
	if c.size > MaxSize {
		return errTooLarge
	}
	c.args = append(c.args, args...)
	return nil
}

// commandLine is what one release's kubelet makes of its arguments.
type commandLine struct {
	fields map[string]flagSetting // by the path of the field
	// own has the flags that have no field in the configuration, by name, as they were written.
	own    map[string]string
	gates  map[string]any
	labels map[string]any
	// emptied has the flags that were given text which leaves their field as it was.
	emptied map[string]bool
}

type flagSetting struct {
	flag  string
	value any
}

func (l *commandLine) isOn(name string) bool {
	on, _ := strconv.ParseBool(l.own[name]) // An absent flag is off.
	return on
}

func (l *commandLine) applyTo(tree map[string]any) {
	for path, set := range l.fields {
		switch path {
		case "featureGates":
			maps.Copy(objectAt(tree, path), l.gates)
		case "logging.vmodule":
			fromFiles, _ := member(tree["logging"], "vmodule").([]any)
			fromFlags, _ := set.value.([]any)
			setPath(tree, path, slices.Concat(fromFiles, fromFlags))
		default:
			setPath(tree, path, set.value)
		}
	}
}

// readFlags splits the arguments as the kubelet's parser does, and goes on after a bad flag so as to report them all.
func (r *resolver) readFlags() {
	for _, name := range r.config.unreadFlags {
		r.judgeFlagName(normalFlagName(name))
	}
	if len(r.config.args) == 0 {
		return
	}
	r.flags = commandLine{fields: map[string]flagSetting{}, own: map[string]string{}, emptied: map[string]bool{}}
	parser := pflag.NewFlagSet("kubelet", pflag.ContinueOnError)
	parser.SetOutput(io.Discard)
	parser.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(normalFlagName(name))
	})
	parser.StringP("v", "v", "", "")
	parser.BoolP("help", "h", false, "")
	for i, arg := range r.config.args {
		written, isFlag := strings.CutPrefix(arg, "--")
		if written, _, _ = strings.Cut(written, "="); !isFlag || parser.Lookup(written) != nil {
			continue
		}
		parser.String(written, "", "")
		flag := parser.Lookup(written)
		described, exists := r.lookupFlag(flag.Name)
		// Of a flag that does not exist, the next argument is taken for the value unless it looks like a flag.
		standsAlone := !exists && (i+1 == len(r.config.args) || strings.HasPrefix(r.config.args[i+1], "-"))
		if standsAlone || described.syntax == "bool" || described.syntax == "version" {
			flag.NoOptDefVal = "true"
		}
	}
	err := parser.ParseAll(r.config.args, func(flag *pflag.Flag, value string) error {
		r.readFlag(flag.Name, value)
		return nil
	})
	if r.under(ruleCommandLine); err != nil {
		r.fail("", ReasonInvalidValue, "the command line cannot be read: %s", label(err.Error())).
			remedy("write each flag as --name=value").from(Source{Kind: SourceFlag})
	}
	if parser.NArg() > 0 {
		remedy := "remove it, or join it to its flag as in --fail-swap-on=false"
		if strings.HasPrefix(parser.Arg(0), "#") {
			remedy = "move the comment to a line of its own, since systemd passes the rest of a line on as arguments"
		}
		r.fail("", ReasonInvalidValue, "the kubelet takes only flags, and %s is not one", text.Quote(parser.Arg(0))).
			remedy("%s", remedy).from(Source{Kind: SourceFlag})
	}
}

func normalFlagName(name string) string { return strings.ReplaceAll(name, "_", "-") }

func (r *resolver) judgeFlagName(name string) (flag flagType, exists bool) {
	source := flagSource(name)
	if flag, exists = r.lookupFlag(name); !exists {
		r.reportUnknownFlag(name).from(source)
	} else if flag.deprecated {
		r.under(ruleDeprecatedFlags).warn(source.Name, ReasonDeprecatedFlag, "is deprecated").remedy("%s", flagReplacement(name, flag)).from(source)
	}
	return flag, exists
}

func (r *resolver) readFlag(name, written string) {
	source := flagSource(name)
	flag, exists := r.judgeFlagName(name)
	if !exists {
		return
	}
	earlier := r.flags.fields[flag.field].value
	if flag.syntax == "labels" {
		earlier = r.flags.labels
	}
	syntax := syntaxes[flag.syntax]
	value, ok := syntax.parse(written)
	if !ok {
		r.under(ruleFlagValues).fail(source.Name, ReasonWrongType, "is %s", text.Quote(written)).remedy("write %s", syntax.example).from(source)
		return
	}
	// Given an empty value, the kubelet's parsers for these flags lose the link to their field, so a later value has no effect.
	if r.flags.emptied[name] && (flag.syntax == "reservedMemory" || written != "") {
		r.under(ruleFlagValues).fail(source.Name, ReasonConflict, "is given again after it was given with an empty value").remedy("remove the flag that has the empty value").from(source)
	} else if value == nil {
		r.flags.emptied[name] = true
	}
	if syntax.accumulates && value != nil {
		value = accumulate(earlier, value)
	}
	if flag.field == "" {
		r.flags.own[name] = written
	} else if value != nil {
		r.flags.fields[flag.field] = flagSetting{name, value}
	}
	switch entries, _ := value.(map[string]any); flag.syntax {
	case "gates":
		r.flags.gates = entries
	case "labels":
		r.flags.labels = entries
	}
}

// accumulate adds a flag's value to those that it was given earlier.
func accumulate(earlier, value any) any {
	if items, isList := value.([]any); isList {
		before, _ := earlier.([]any)
		if before == nil {
			return items
		}
		return append(before, items...)
	}
	entries, _ := value.(map[string]any)
	before, _ := earlier.(map[string]any)
	if before == nil {
		return entries
	}
	for key, entry := range entries {
		if _, isList := entry.([]any); isList {
			entry = accumulate(before[key], entry)
		}
		before[key] = entry
	}
	return before
}
