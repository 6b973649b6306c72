package admission

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
)

// MaxReviewSize is the largest body that the handler reads, in bytes. A review
// holds two objects, and the API server takes up to 3 MiB for each.
const MaxReviewSize = 8 << 20

// Handler serves AdmissionReview v1 to a POST of application/json on any path.
// It infers from the pods' JSON, so it sees the fields of every release.
//
// It never allows what it could not check. A body that is not an AdmissionReview gets 400,
// 405, 413 or 415, which the API server treats by the webhook's failurePolicy;
// set that to Fail.
func (v *Validator) Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		review, code, err := readReview(w, r)
		if err != nil {
			http.Error(w, text.Printable(err.Error()), code)
			return
		}
		req := review.Request
		err = v.Validate(r.Context(), Request{
			Operation:   req.Operation,
			Resource:    schema.GroupResource{Group: req.Resource.Group, Resource: req.Resource.Resource},
			Subresource: req.SubResource,
			Object:      rawObject(req.Object),
			OldObject:   rawObject(req.OldObject),
		})
		response := &admissionv1.AdmissionResponse{UID: req.UID, Allowed: err == nil}
		if refusal := apierrors.APIStatus(nil); errors.As(err, &refusal) {
			status := refusal.Status()
			response.Result = &status
		}
		w.Header().Set("Content-Type", "application/json")
		// A failed write means that the caller has gone.
		_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: response})
	})
}

func rawObject(extension runtime.RawExtension) runtime.Object {
	if extension.Raw == nil {
		return nil
	}
	return &runtime.Unknown{Raw: extension.Raw}
}

var operations = []admissionv1.Operation{admissionv1.Create, admissionv1.Update, admissionv1.Delete, admissionv1.Connect}

func readReview(w http.ResponseWriter, r *http.Request) (review admissionv1.AdmissionReview, code int, err error) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return review, http.StatusMethodNotAllowed, errors.New("send an AdmissionReview with POST")
	}
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return review, http.StatusUnsupportedMediaType, errors.New("send an AdmissionReview as application/json")
	}
	if r.Body == nil {
		return review, http.StatusBadRequest, errors.New("the request has no body")
	}
	body, err := io.ReadAll(decode.Text(http.MaxBytesReader(w, r.Body, MaxReviewSize)))
	if tooLarge := (*http.MaxBytesError)(nil); errors.As(err, &tooLarge) {
		return review, http.StatusRequestEntityTooLarge, fmt.Errorf("the body is larger than %d MiB", MaxReviewSize>>20)
	}
	if err == nil {
		err = decode.JSON(body, &review)
	}
	switch {
	case err != nil:
		err = fmt.Errorf("the body is not an AdmissionReview: %w", err)
	case review.GroupVersionKind() != admissionv1.SchemeGroupVersion.WithKind("AdmissionReview"):
		err = errors.New("the body is not of kind AdmissionReview and apiVersion admission.k8s.io/v1")
	case review.Request == nil:
		err = errors.New("the AdmissionReview has no request")
	case review.Request.Resource.Resource == "" || !slices.Contains(operations, review.Request.Operation):
		err = errors.New("the request needs a resource, and an operation such as UPDATE")
	}
	return review, http.StatusBadRequest, err
}
