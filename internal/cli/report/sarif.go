package report

import (
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/text"
)

// These are the parts of SARIF 2.1.0 that are written.
type (
	sarifText struct {
		Text string `json:"text"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               Reason    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
	}
	sarifInvocation struct {
		ExecutionSuccessful bool `json:"executionSuccessful"`
	}
	sarifResult struct {
		RuleID    Reason          `json:"ruleId"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
	}
	sarifLocation struct {
		Physical sarifPhysicalLocation  `json:"physicalLocation,omitzero"`
		Logical  []sarifLogicalLocation `json:"logicalLocations,omitempty"`
	}
	sarifPhysicalLocation struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region,omitzero"`
	}
	sarifLogicalLocation struct {
		FullyQualifiedName string `json:"fullyQualifiedName"`
	}
)

var sarifLevels = map[Severity]string{Error: "error", Warning: "warning", Info: "note"}

// WriteSARIF writes the report for a code scanning service.
func (r *Report) WriteSARIF(out io.Writer, version string) error {
	driver, reasons := sarifDriver{Name: "nodefit", Version: version}, Reasons()
	for _, reason := range slices.Sorted(maps.Keys(reasons)) {
		driver.Rules = append(driver.Rules, sarifRule{reason, sarifText{reasons[reason]}})
	}
	w := NewJSONWriter(out)
	w.Syntax(`{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{"tool":{"driver":`)
	w.value(driver)
	w.Syntax("},\n\"invocations\":")
	w.value([]sarifInvocation{{!slices.ContainsFunc(r.Findings, func(f *Finding) bool { return f.Reason == UnusableInput })}})
	w.Syntax(",\n\"properties\":")
	w.value(r.summary())
	w.Syntax(",\n\"results\":")
	WriteList(w, r.Findings, sarifResultOf)
	w.Syntax("}]}")
	return w.Close()
}

// A message could otherwise hold a link, written [text](target), or a placeholder, written {0}.
var sarifEscapes = strings.NewReplacer("](", `\](`, "{", "{{", "}", "}}")

func sarifResultOf(f *Finding) sarifResult {
	var location sarifLocation
	if f.isInAFile() {
		uri := url.URL{Path: filepath.ToSlash(filepath.Clean(f.File))}
		if filepath.IsAbs(f.File) {
			uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
		}
		location.Physical.Artifact.URI, location.Physical.Region.StartLine = uri.String(), f.Line
	}
	if f.Object != "" {
		location.Logical = []sarifLogicalLocation{{f.Object}}
	}
	result := sarifResult{RuleID: f.Reason, Level: sarifLevels[f.Severity], Message: sarifText{sarifEscapes.Replace(text.Printable(f.sentence()))}}
	if f.isInAFile() || f.Object != "" {
		result.Locations = []sarifLocation{location}
	}
	return result
}

func (f *Finding) isInAFile() bool { return f.File != "" && f.File != input.StandardInput }
