package server

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

const (
	// grace is how long a connection is safe from eviction after it opens, starts a request or is answered.
	grace = 500 * time.Millisecond
	// Each byte of a body adds to that time, up to maxCredit, so a peer that sends 100 KB a second keeps its place.
	creditPerByte = 10 * time.Microsecond
	maxCredit     = 2 * time.Second
	// maxUnclaimed limits what a peer may send that does not reach a handler as a body. It fits a handshake, the
	// headers and two TLS records. Without it, crypto/tls would hold 256 KiB for an unfinished handshake message.
	maxUnclaimed = 48 << 10
)

var errUnclaimed = errors.New("the peer sent too much that is not a request's body")

// limitedListener keeps a bounded number of connections open. To make room it closes the one that has been idle or
// slow for longest. netutil.LimitListener would wait instead, and so let idle connections lock the API server out.
type limitedListener struct {
	net.Listener
	limit int

	mu   sync.Mutex
	open map[*connection]struct{}
}

func limitConnections(listener net.Listener, limit int) *limitedListener {
	return &limitedListener{Listener: listener, limit: limit, open: map[*connection]struct{}{}}
}

func (l *limitedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	for !l.makeRoom() {
		// The deadlines of requests end this wait. Further connections meanwhile queue in the kernel.
		time.Sleep(time.Millisecond)
	}
	c := &connection{Conn: conn, listener: l}
	c.renew()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open[c] = struct{}{}
	return c, nil
}

// makeRoom reports whether another connection fits, after an eviction if need be.
func (l *limitedListener) makeRoom() bool {
	l.mu.Lock()
	if len(l.open) < l.limit {
		l.mu.Unlock()
		return true
	}
	var victim *connection
	earliest := time.Now()
	for c := range l.open {
		if safeUntil, held := c.standing(); !held && safeUntil.Before(earliest) {
			victim, earliest = c, safeUntil
		}
	}
	l.mu.Unlock()
	if victim != nil {
		_ = victim.Close() // Its place is free whatever the result.
	}
	return victim != nil
}

// connection is one of a limitedListener's. The methods that a handler calls do nothing on a nil connection.
type connection struct {
	net.Conn
	listener *limitedListener

	mu        sync.Mutex
	safeUntil time.Time
	held      bool
	unclaimed int
}

func (c *connection) Read(p []byte) (int, error) {
	c.mu.Lock()
	room := maxUnclaimed - c.unclaimed
	c.mu.Unlock()
	if room <= 0 {
		return 0, errUnclaimed
	}
	n, err := c.Conn.Read(p[:min(len(p), room)])
	c.update(func() { c.unclaimed += n })
	return n, err
}

func (c *connection) Close() error {
	c.listener.mu.Lock()
	delete(c.listener.open, c)
	c.listener.mu.Unlock()
	return c.Conn.Close()
}

func (c *connection) standing() (safeUntil time.Time, held bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.safeUntil, c.held
}

func (c *connection) update(change func()) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		change()
	}
}

// received notes that a handler has read part of a body.
func (c *connection) received(bytes int) {
	c.update(func() {
		now := time.Now()
		c.unclaimed = 0
		c.safeUntil = now.Add(min(c.safeUntil.Sub(now)+time.Duration(bytes)*creditPerByte, maxCredit))
	})
}

// hold keeps the connection from eviction while it is the peer that waits.
func (c *connection) hold() { c.update(func() { c.held = true }) }

// renew starts the grace afresh, and ends a hold.
func (c *connection) renew() {
	c.update(func() { c.held, c.unclaimed, c.safeUntil = false, 0, time.Now().Add(grace) })
}

type connectionKey struct{}

// withConnection is an http.Server's ConnContext.
func withConnection(ctx context.Context, conn net.Conn) context.Context {
	if secured, ok := conn.(interface{ NetConn() net.Conn }); ok {
		conn = secured.NetConn()
	}
	return context.WithValue(ctx, connectionKey{}, conn)
}

func connectionOf(ctx context.Context) *connection {
	c, _ := ctx.Value(connectionKey{}).(*connection)
	return c
}
