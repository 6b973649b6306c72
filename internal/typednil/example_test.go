package typednil_test

import (
	"fmt"
	"strings"

	"github.com/nodefit/nodefit/internal/typednil"
)

func ExampleIs() {
	var builder *strings.Builder
	fmt.Println(typednil.Is(nil), typednil.Is(builder), typednil.Is(&strings.Builder{}))
	// Output: true true false
}
