package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

var (
	githubLevels = map[Severity]string{Error: "error", Warning: "warning", Info: "notice"}
	// The printer has already replaced line breaks, which are the other characters that GitHub wants escaped.
	githubData     = strings.NewReplacer("%", "%25")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// WriteGitHub writes the workflow commands with which GitHub Actions annotates a change.
// Every line is a command of ours, so that no text of the input can be taken for one.
func (r *Report) WriteGitHub(out io.Writer) error {
	p := NewPrinter(out, Terminal{})
	for _, f := range r.Findings {
		var properties string
		if f.isInAFile() {
			properties = "file=" + githubProperty.Replace(filepath.ToSlash(filepath.Clean(f.File))) + ","
		}
		if f.isInAFile() && f.Line > 0 {
			properties += fmt.Sprintf("line=%d,", f.Line)
		}
		p.Lines(fmt.Sprintf("::%s %stitle=%s::%s", githubLevels[f.Severity], properties, f.Reason, githubData.Replace(f.sentence())))
	}
	p.Lines("::notice title=nodefit::" + githubData.Replace(strings.Join(append(r.summaryLines(), r.Total()), " ")))
	return p.Flush()
}
