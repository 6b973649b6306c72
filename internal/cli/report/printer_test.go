package report

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATerminalGetsColourAndWrappedLines(t *testing.T) {
	var out bytes.Buffer
	p := NewPrinter(&out, Terminal{Width: 30, Colour: true})
	p.Cells(Cell{"No\x1b[2J", Red})
	p.Colour = false
	p.Detail("remedy", "lower the request, or use spec.containers[0].resources.requests here")
	require.NoError(t, p.Flush())
	assert.Equal(t, "\x1b[1;31mNo\\x1b[2J\x1b[0m\n  remedy   lower the request,\n           or use\n           spec.containers[0].resources.requests\n           here\n", out.String())
	assert.Zero(t, TerminalOf(&out))
}

func TestProgressIsOnlyForLongWorkOnATerminal(t *testing.T) {
	var terminal, pipe bytes.Buffer
	for out, p := range map[*bytes.Buffer]*Progress{&terminal: NewProgress(&terminal, Terminal{Width: 80}), &pipe: NewProgress(&pipe, Terminal{})} {
		count := p.Counter("Read")
		p.next = time.Now().Add(time.Hour)
		count()
		assert.Empty(t, out.String())
		p.next = time.Time{}
		count()
		p.Finish()
	}
	assert.Equal(t, "\r\x1b[KRead 2 objects\r\x1b[K", terminal.String())
	assert.Empty(t, pipe.String())
}
