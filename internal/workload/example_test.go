package workload_test

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/nodefit/nodefit/internal/workload"
)

func Example() {
	fmt.Println(workload.TemplatePath(schema.GroupKind{Group: "batch", Kind: "CronJob"}))
	// Output:
	// [spec jobTemplate spec template] true
}
