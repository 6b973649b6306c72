package providers

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/kubeletconfig"
)

// shellToken matches the next piece of a command line. A template's action and
// a command substitution stay whole, so that they can be named as they were written.
var shellToken = regexp.MustCompile(`(?s)\A(?:\s+|\\.?|\{\{[^{}\n]*\}\}|\$\([^()\n]*\)|'[^']*'|"(?:[^"\\]|\\.)*"|[^\s\\'"{$]+|[{$])`)

var quotedEscapes = strings.NewReplacer(`\"`, `"`, `\\`, `\`, "\\\n", "")

// words splits text as systemd does, for which a # within a line is an ordinary character.
func (f *finder) words(content string) []string { return f.split(content, false) }

// shellWords splits text as a shell does, and so leaves out comments.
func (f *finder) shellWords(content string) []string { return f.split(content, true) }

// split applies the quoting and continued lines that shells and systemd share.
// A backslash before a letter stays, as in a Windows path.
func (f *finder) split(content string, hasComments bool) (words []string) {
	var word strings.Builder
	inWord := false
	for rest := content + "\n"; rest != ""; {
		if hasComments && rest[0] == '#' && !inWord {
			rest = rest[strings.IndexByte(rest, '\n'):] // The text ends in one.
		}
		token := shellToken.FindString(rest)
		if token == "" {
			f.failOnOpenQuote(rest)
			return nil
		}
		rest = rest[len(token):]
		switch {
		case token == "\\\n":
			continue
		case strings.Trim(token, " \t\r\n\f") == "":
			if inWord {
				words = append(words, word.String())
				if !f.countWords(1) {
					return nil
				}
			}
			word, inWord = strings.Builder{}, false
			continue
		case token[0] == '\'':
			token = token[1 : len(token)-1]
		case token[0] == '"':
			token = quotedEscapes.Replace(token[1 : len(token)-1])
		case token[0] == '\\' && strings.ContainsAny(token[1:], ` "'<>;$*`):
			token = token[1:]
		}
		word.WriteString(token)
		inWord = true
	}
	if inWord {
		words = append(words, word.String())
	}
	return words
}

func (f *finder) failOnOpenQuote(from string) {
	f.fail(fmt.Errorf("the quote that opens %s is never closed", text.Quote(from)))
}

// countWords reports whether the file's command lines are still within their limit.
func (f *finder) countWords(added int) bool {
	const allowance, bytesPerWord = 20_000, 8
	if f.wordCount += added; f.wordCount > allowance+f.size/bytesPerWord {
		f.fail(errors.New("it has too many words for a file of this size; a kubelet has only about 130 flags"))
	}
	return f.err == nil
}

// afterKubelet returns the arguments that follow the kubelet's program.
func afterKubelet(words []string) (args []string, found bool) {
	i := slices.IndexFunc(words, func(word string) bool {
		program := word[strings.LastIndexAny(word, `/\`)+1:]
		return !strings.Contains(word, "=") && (program == "kubelet" || program == "kubelet.exe")
	})
	return words[i+1:], i >= 0
}

// readCommandLine also reads /proc/PID/cmdline, which has a NUL after each argument.
func (f *finder) readCommandLine(content string) {
	if !f.countWords(strings.Count(content, "\x00")) {
		return
	}
	args := strings.Split(strings.TrimRight(content, "\x00\n"), "\x00")
	if !strings.Contains(content, "\x00") {
		args = f.shellWords(content)
	}
	b := f.newPool("command line", "")
	// Flags without the program may be only some of them.
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args, _ = afterKubelet(args)
		if !slices.ContainsFunc(args, variable.MatchString) {
			b.pool.whole, _ = kubeletconfig.FromFlags() // Without arguments it cannot fail.
		}
	}
	b.flags("the command line", args)
}
