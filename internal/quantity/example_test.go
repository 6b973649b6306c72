package quantity_test

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/quantity"
)

func Example() {
	fmt.Println(quantity.Excessive("1e99"), quantity.Excessive("8Ei"), quantity.Excessive("1e-100"))
	// Output:
	// false false true
}
