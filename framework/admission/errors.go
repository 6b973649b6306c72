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
		fmt.Errorf("node %q does not declare what the update needs: %s", e.Node, e.Missing)).ErrStatus
	for _, requirement := range e.Missing {
		for _, path := range requirement.Paths {
			status.Details.Causes = append(status.Details.Causes,
				metav1.StatusCause{Type: metav1.CauseTypeForbidden, Field: path, Message: "needs " + requirement.Feature})
		}
	}
	return status
}

func errNotBuilt() error {
	return apierrors.NewInternalError(errors.New("the validator was not made by admission.New"))
}
