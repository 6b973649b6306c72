package providers

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/kubeletconfig"
)

// environment is variables in the order in which they were first set.
type environment struct {
	names  []string
	values map[string]string
}

func (e *environment) set(name, value string) {
	if e.values == nil {
		e.values = map[string]string{}
	}
	if _, has := e.values[name]; !has {
		e.names = append(e.names, name)
	}
	e.values[name] = value
}

// flagsOfVariables reads those that look like a kubelet's flags, for a file that does not show how they are used.
func (b builder) flagsOfVariables(env environment) {
	for _, name := range env.names {
		value := strings.TrimSpace(env.values[name])
		if strings.HasPrefix(value, "-") || strings.Contains(name, "KUBELET") && strings.HasSuffix(name, "ARGS") {
			b.flags(name, b.words(value))
		}
	}
}

func (f *finder) readEnvironmentFile(content string) {
	if !strings.Contains(strings.ToUpper(content), "KUBELET") {
		return
	}
	var env environment
	for _, words := range f.lines(content) {
		if words[0] == "export" && len(words) > 1 {
			words = words[1:]
		}
		name, value, isAssignment := strings.Cut(words[0], "=")
		if !isAssignment {
			f.opaquePool("shell", "", "a shell script")
			return
		}
		// Unlike a shell, systemd takes the rest of the line for the value.
		env.set(name, strings.Join(append([]string{value}, words[1:]...), " "))
	}
	f.newPool("environment file", "").flagsOfVariables(env)
}

var (
	unitComment = regexp.MustCompile(`(?m)^[ \t]*[#;].*\n?`)
	specifier   = regexp.MustCompile(`%[%A-Za-z]`)
	reference   = regexp.MustCompile(`\$\{\w+\}`)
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
	var command []string
	for line := range strings.Lines(content) {
		key, value, _ := strings.Cut(line, "=")
		switch value = strings.TrimSpace(value); strings.TrimSpace(key) {
		case "Environment":
			if value == "" {
				env = environment{}
			}
			b.setVariables(&env, value)
		case "EnvironmentFile":
			b.unread("EnvironmentFile", "the environment file "+strings.TrimPrefix(value, "-"))
		case "ExecStart":
			command = f.words(strings.TrimLeft(value, "-@+!:"))
		}
	}
	if args, runsKubelet := afterKubelet(command); runsKubelet {
		b.flags("ExecStart", f.expand(args, env))
		return
	}
	if b.flagsOfVariables(env); len(command) > 0 {
		b.unread("ExecStart", "the command "+text.Quote(strings.Join(command, " ")))
	}
}

func (b builder) setVariables(env *environment, line string) {
	for _, word := range b.words(line) {
		if name, value, _ := strings.Cut(word, "="); strings.HasPrefix(name, "-") {
			b.unread("Environment", text.Quote(word)+", which systemd drops because it stands outside the variable's quotes,")
		} else {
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
			if value, known := lookup(written[2 : len(written)-1]); known {
				return value
			}
			return written
		}))
	}
	return expanded
}
