package kubeletconfig

import (
	"errors"
	"fmt"
)

// Severity says whether a finding stops the kubelet.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"   // the kubelet would not start
	SeverityWarning Severity = "warning" // it would, but perhaps not as meant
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
	ReasonUnknownGate       Reason = "UnknownGate"
	ReasonLockedGate        Reason = "LockedGate"
	ReasonMissingDependency Reason = "MissingDependency"
)

// Finding is one problem of a configuration.
type Finding struct {
	Severity Severity `json:"severity"`
	// Path is the field, like logging.format or evictionHard[memory.available].
	// It is empty for the configuration as a whole.
	Path   string `json:"path"`
	Reason Reason `json:"reason"`
	// Message says what to change. Its wording may change.
	Message string `json:"message"`
}

// Error returns the path and the message.
func (f Finding) Error() string {
	if f.Path == "" {
		return f.Message
	}
	return f.Path + ": " + f.Message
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

func (f *Findings) add(severity Severity, path string, reason Reason, format string, args ...any) {
	*f = append(*f, Finding{severity, path, reason, fmt.Sprintf(format, args...)})
}
