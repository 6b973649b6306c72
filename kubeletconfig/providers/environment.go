package providers

import (
	"regexp"
	"strings"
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

func holdsFlags(name, value string) bool {
	return strings.HasPrefix(strings.TrimSpace(value), "-") || strings.Contains(name, "KUBELET") && strings.HasSuffix(name, "ARGS")
}

// flagsOfVariables reads the variables that look like a kubelet's flags, for a file that does not show how they are used.
func (b builder) flagsOfVariables(env environment) {
	for _, name := range env.names {
		if value := env.values[name]; holdsFlags(name, value) {
			b.flags(name, b.words(value))
		}
	}
}

const (
	quotedPart   = `(?:'[^']*'|"(?:[^"\\]|\\(?s:.))*")[ \t]*`
	unquotedPart = `(?:[^\\\n]|\\(?s:.?))*`
)

var (
	// environmentLine matches the next comment or assignment, and captures the name and the two parts of the value.
	// Unlike a shell, systemd removes only the quotes that a value begins with, and takes the rest of the line as it is.
	environmentLine = regexp.MustCompile(`\A\s*(?:[#;].*|(?:export\s+)?(\w+)[ \t]*=[ \t]*((?:` + quotedPart + `)*)(` + unquotedPart + `))`)
	trailingComment = regexp.MustCompile(`(?s)(?:\A|\s)#.*`)
	unquotedEscapes = strings.NewReplacer("\\\n", "", `\\`, `\`, `\`, "")
)

// readEnvironmentFile reads a file such as /etc/default/kubelet as systemd's EnvironmentFile does.
func (f *finder) readEnvironmentFile(content string) {
	if !strings.Contains(strings.ToUpper(content), "KUBELET") {
		return
	}
	var env environment
	var commented []string
	for rest := strings.TrimSpace(content); rest != "" && f.err == nil; {
		line := environmentLine.FindStringSubmatch(rest)
		if line == nil {
			f.opaquePool("shell", "", "a shell script")
			return
		}
		rest = rest[len(line[0]):]
		name, quoted, unquoted := line[1], line[2], line[3]
		if name == "" || !f.countWords(1) {
			continue
		}
		if strings.IndexAny(unquoted, `"'`) == 0 {
			f.failOnOpenQuote(unquoted)
		}
		beforeComment := trailingComment.ReplaceAllString(unquoted, "")
		value := strings.Join(f.words(quoted), "") + unquotedEscapes.Replace(beforeComment)
		if beforeComment != unquoted && holdsFlags(name, value) {
			commented = append(commented, name)
		}
		env.set(name, value)
	}
	b := f.newPool("environment file", "")
	b.flagsOfVariables(env)
	// Whether such a comment stops the kubelet depends on whether systemd or a shell reads the file.
	for _, name := range commented {
		b.unread(name, "the comment at the end of "+name+", which systemd would give to the kubelet as arguments,")
	}
}
