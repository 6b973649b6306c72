package kubeletconfig

import (
	"errors"
	"strings"
)

// Severity says whether a finding stops the kubelet.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"   // the kubelet would not start
	SeverityWarning Severity = "warning" // it would, but perhaps not as meant; or the input cannot tell
)

// Reason is the kind of a finding. More reasons may be added.
type Reason string

// The reasons. The last three are those of [release.GateError].
const (
	ReasonUnknownRelease    Reason = "UnknownRelease"
	ReasonUnknownField      Reason = "UnknownField"
	ReasonDuplicateField    Reason = "DuplicateField"
	ReasonIgnored           Reason = "Ignored"
	ReasonWrongType         Reason = "WrongType"
	ReasonOutOfRange        Reason = "OutOfRange"
	ReasonInvalidValue      Reason = "InvalidValue"
	ReasonRequired          Reason = "Required"
	ReasonConflict          Reason = "Conflict"
	ReasonGateOff           Reason = "GateOff"
	ReasonUnsupportedHost   Reason = "UnsupportedHost"
	ReasonUnknownFlag       Reason = "UnknownFlag"
	ReasonDeprecatedFlag    Reason = "DeprecatedFlag"
	ReasonNotRead           Reason = "NotRead"
	ReasonUnknownGate       Reason = "UnknownGate"
	ReasonLockedGate        Reason = "LockedGate"
	ReasonMissingDependency Reason = "MissingDependency"
)

// Finding is one problem of a configuration.
type Finding struct {
	Severity Severity `json:"severity"`
	// Path is the field, like logging.format or evictionHard[memory.available].
	// For a flag as such it is the flag, like --node-labels. It is empty for the
	// configuration as a whole.
	Path   string `json:"path"`
	Reason Reason `json:"reason"`
	// Message is Problem and Remedy together, and makes sense without the other fields. Their wording may change.
	Message string `json:"message"`
	// Rule is the ID of one of [Rules].
	Rule    string `json:"rule,omitempty"`
	Problem string `json:"problem,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
	// Source is where the value at Path comes from, and so what to edit.
	Source Source `json:"source,omitzero"`
}

// Error returns the path and the message, and the flag if one set the field. It names the path only once.
func (f Finding) Error() string {
	switch rest := strings.TrimPrefix(f.Message, f.Path+" "); {
	case f.Path == "":
		return f.Message
	case f.Source.Kind == SourceFlag && !strings.HasPrefix(f.Path, "--"):
		return f.Path + " (" + f.Source.Name + "): " + rest
	default:
		return f.Path + ": " + rest
	}
}

// Findings is all the problems of a configuration: errors first, then by path.
type Findings []Finding

// Err joins the findings that are errors, each a [Finding]. It is nil when
// there are only warnings.
func (f Findings) Err() error {
	var errs []error
	for _, finding := range f {
		if finding.Severity == SeverityError {
			errs = append(errs, finding)
		}
	}
	return errors.Join(errs...)
}
