package generic

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestByNameFindsTheFirstOfANameInShortAndLongLists(t *testing.T) {
	for _, length := range []int{3, 40} {
		items := make([]string, length)
		for i := range items {
			items[i] = strconv.Itoa(i / 2)
		}
		finder := ByName(items, func(item *string) string { return *item })
		assert.Same(t, &items[1], finder.Find("0", 1), "the hint comes first")
		assert.Same(t, &items[0], finder.Find("0", length))
		assert.Nil(t, finder.Find("none", 0))
	}
}

func TestIsNil(t *testing.T) {
	assert.True(t, IsNil(nil) && IsNil((*int)(nil)) && IsNil((func())(nil)))
	assert.False(t, IsNil(0) || IsNil(new(int)) || IsNil(map[string]bool(nil)))
}
