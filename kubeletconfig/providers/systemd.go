package providers

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/kubeletconfig"
)

var (
	unitComment = regexp.MustCompile(`(?m)^[ \t]*[#;].*\n?`)
	specifier   = regexp.MustCompile(`%[%A-Za-z]`)
	reference   = regexp.MustCompile(`\$\$|\$\{\w+\}`)
)

// readUnit reads a service or a drop-in for one.
func (f *finder) readUnit(content string) {
	if !strings.Contains(strings.ToUpper(content), "KUBELET") {
		return
	}
	b := f.newPool("systemd", "")
	content = strings.ReplaceAll(unitComment.ReplaceAllString(content, ""), "\\\n", " ")
	// A specifier such as %H is filled in on the host, so it is treated like an unexpanded variable.
	content = specifier.ReplaceAllStringFunc(content, func(s string) string { return cmp.Or(map[string]string{"%%": "%"}[s], "${"+s+"}") })
	var env environment
	var files, unset []string
	var execStart string
	for line := range strings.Lines(content) {
		key, value, _ := strings.Cut(line, "=")
		switch value = strings.TrimSpace(value); strings.TrimSpace(key) {
		case "Environment":
			if value == "" {
				env = environment{}
			}
			b.setVariables(&env, value)
		case "EnvironmentFile":
			files = appendOrReset(files, f.words(value))
		case "UnsetEnvironment":
			unset = appendOrReset(unset, f.words(value))
		case "ExecStart":
			execStart = value
		}
	}
	for _, file := range files {
		b.unread("EnvironmentFile", "the environment file "+strings.TrimPrefix(file, "-"))
	}
	for _, written := range unset {
		if name, value, onlyThisValue := strings.Cut(written, "="); name != "" && (!onlyThisValue || env.values[name] == value) {
			env.set(name, "")
		}
	}
	command, expandsVariables := f.command(execStart)
	if args, runsKubelet := afterKubelet(command); runsKubelet {
		if expandsVariables {
			args = f.expand(args, env)
		}
		b.flags("ExecStart", args)
		return
	}
	if b.flagsOfVariables(env); len(command) > 0 {
		b.unread("ExecStart", "the command "+text.Quote(strings.Join(command, " ")))
	}
}

// appendOrReset follows systemd's rule for lists, in which an empty setting clears what came before.
func appendOrReset(list, added []string) []string {
	if len(added) == 0 {
		return nil
	}
	return append(list, added...)
}

// command splits the value of ExecStart, and applies the prefixes that change its arguments.
func (f *finder) command(execStart string) (words []string, expandsVariables bool) {
	line := strings.TrimLeft(execStart, "-@+!:|")
	prefixes := strings.TrimSuffix(execStart, line)
	// After @, the second word is only the name that the process shows.
	if words = f.words(line); strings.Contains(prefixes, "@") && len(words) > 1 {
		words = slices.Delete(words, 1, 2)
	}
	return words, !strings.Contains(prefixes, ":")
}

func (b builder) setVariables(env *environment, line string) {
	for _, word := range b.words(line) {
		if name, value, isAssignment := strings.Cut(word, "="); strings.HasPrefix(name, "-") {
			b.unread("Environment", text.Quote(word)+", which systemd drops because it stands outside the variable's quotes,")
		} else if isAssignment && name != "" {
			env.set(name, value)
		}
	}
}

// expand replaces $NAME, which systemd splits into words, and ${NAME}, which it does not. Unknown variables stay.
func (f *finder) expand(args []string, env environment) (expanded []string) {
	room := kubeletconfig.MaxSize
	lookup := func(name string) (string, bool) {
		value, known := env.values[name]
		if room -= len(value); room < 0 {
			f.fail(errors.New("its variables expand to more than 1 MiB"))
			return "", true
		}
		return value, known
	}
	for _, arg := range args {
		if name, isWhole := strings.CutPrefix(arg, "$"); isWhole {
			if value, known := lookup(name); known {
				expanded = append(expanded, f.words(value)...)
				continue
			}
		}
		expanded = append(expanded, reference.ReplaceAllStringFunc(arg, func(written string) string {
			if value, known := lookup(strings.Trim(written, "${}")); known {
				return value
			}
			return written
		}))
	}
	return expanded
}
