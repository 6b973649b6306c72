package late_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/late"
)

func Example() {
	field := late.NewField[corev1.PodSpec]("future")
	spec := field.Root(late.NewSource([]byte(`{"spec": {"future": true}}`))).Key("spec")
	fmt.Println(field.InBuild(), field.IsSet(&corev1.PodSpec{}, spec, nil))
	// Output:
	// false true
}
