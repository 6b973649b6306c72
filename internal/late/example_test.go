package late_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/late"
)

func Example() {
	field := late.NewField[corev1.PodSpec]("future")
	root, _ := field.Root(late.NewSource([]byte(`{"spec": {"future": true}}`)))
	fmt.Println(field.InBuild(), field.IsSet(&corev1.PodSpec{}, root.At("spec")))
	// Output:
	// false true
}
