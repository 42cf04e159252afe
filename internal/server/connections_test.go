package server

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pipes is a listener that always has a connection waiting, whose peer sends without end.
type pipes struct{ net.Listener }

func (pipes) Accept() (net.Conn, error) {
	ours, theirs := net.Pipe()
	go func() {
		for err := error(nil); err == nil; {
			_, err = theirs.Write(make([]byte, 5000))
		}
	}()
	return ours, nil
}

func accept(t *testing.T, l *limitedListener) *connection {
	t.Helper()
	conn, err := l.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn.(*connection)
}

func isOpen(c *connection) bool {
	_, err := c.Read(make([]byte, 1))
	return err == nil
}

func TestTheLongestIdleConnectionMakesRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, start := limitConnections(pipes{}, 4), time.Now()
		held, sending, trickling, idle := accept(t, l), accept(t, l), accept(t, l), accept(t, l)
		held.hold()
		sending.received(1 << 20)
		trickling.received(1000)

		accept(t, l)
		assert.Greater(t, time.Since(start), grace)
		assert.Equal(t, []bool{true, true, true, false}, []bool{isOpen(held), isOpen(sending), isOpen(trickling), isOpen(idle)})
		accept(t, l)
		assert.Equal(t, []bool{true, true, false}, []bool{isOpen(held), isOpen(sending), isOpen(trickling)})
		assert.Len(t, l.open, 4)
	})
}

func TestAClosedConnectionFreesItsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, start := limitConnections(pipes{}, 1), time.Now()
		require.NoError(t, accept(t, l).Close())
		accept(t, l)
		assert.Zero(t, time.Since(start))
	})
}

func TestAPeerCanSendLittleThatIsNotABody(t *testing.T) {
	c := accept(t, limitConnections(pipes{}, 1))
	for range 2 {
		n, err := io.Copy(io.Discard, c)
		require.ErrorIs(t, err, errUnclaimed)
		assert.EqualValues(t, maxUnclaimed, n)
		c.received(1)
	}
}
