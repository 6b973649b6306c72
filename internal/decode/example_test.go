package decode_test

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/decode"
)

func Example() {
	for document, err := range decode.YAML([]byte("# empty\n---\n---\na: {b: 1, b: 2}\n")) {
		fmt.Println(document.Number, document.Tree, document.Duplicates, err)
	}
	// Output:
	// 2 map[a:map[b:2]] [a.b] <nil>
}
