package featurename_test

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/featurename"
)

func Example() {
	fmt.Println(featurename.Problem("Acme/fastDisk") == "", featurename.Problem("Acme/2") == "")
	// Output:
	// true false
}
