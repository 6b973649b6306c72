package admission

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/framework"
)

// MissingFeaturesError refuses an update because the node lacks features. It
// is a Forbidden status error, with a cause for each field.
type MissingFeaturesError struct {
	Pod, Node string
	Missing   framework.Requirements
}

func (e *MissingFeaturesError) Error() string { return e.Status().Message }

// Unwrap returns the same refusal as an [*apierrors.StatusError].
func (e *MissingFeaturesError) Unwrap() error { return &apierrors.StatusError{ErrStatus: e.Status()} }

// Status returns the refusal as the API server would send it.
func (e *MissingFeaturesError) Status() metav1.Status {
	status := apierrors.NewForbidden(pods, e.Pod,
		fmt.Errorf("node %q does not declare the features that the update needs: %s", e.Node, e.Missing)).ErrStatus
	for _, requirement := range e.Missing {
		for _, path := range requirement.Paths {
			status.Details.Causes = append(status.Details.Causes,
				metav1.StatusCause{Type: metav1.CauseTypeForbidden, Field: path, Message: "needs " + requirement.Feature})
		}
	}
	return status
}

// ErrTryAgain is wrapped by a refusal that was made because the node could not be looked up, so the same
// request may succeed a moment later. Test for it with [errors.Is], and requeue.
var ErrTryAgain = errors.New("the node's features are not known yet; try again")

// undecidedError is a status error that also wraps [ErrTryAgain] and its cause, which may be nil.
type undecidedError struct {
	*apierrors.StatusError
	cause error
}

func (e *undecidedError) Unwrap() error { return errors.Join(e.StatusError, ErrTryAgain, e.cause) }

func errNotBuilt() error {
	return apierrors.NewInternalError(errors.New("the Validator is nil or zero; create it with admission.New"))
}
