package byname_test

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/byname"
)

func Example() {
	finder := byname.In([]string{"app", "sidecar"}, func(s *string) string { return *s })
	fmt.Println(*finder.Find("sidecar", 0), finder.Find("gone", 5))
	// Output:
	// sidecar <nil>
}
