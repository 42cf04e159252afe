package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"slices"
	"sync"
	"time"
)

const clients = 16

// endpoint is a webhook on loopback.
type endpoint struct {
	address, path string
	tls           *tls.Config
}

type round struct{ rate, p50, p99 float64 }

func rate(r round) float64 { return r.rate }
func p50(r round) float64  { return r.p50 }
func p99(r round) float64  { return r.p99 }

// load sends a number of reviews over kept-alive connections, and demands that each be allowed. The clients
// share the cores with the server, so they write prepared bytes and do little else.
func (e endpoint) load(bodies [][]byte, count int) round {
	requests := make([][]byte, len(bodies))
	for i, body := range bodies {
		requests[i] = fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", e.path, e.address, len(body), body)
	}
	latencies := make([]time.Duration, count)
	var group sync.WaitGroup
	start := time.Now()
	for client := range clients {
		group.Go(func() {
			conn := must(tls.Dial("tcp", e.address, e.tls))
			defer conn.Close()
			check(conn.SetDeadline(time.Now().Add(10 * time.Minute)))
			reader := bufio.NewReader(conn)
			for i := client; i < count; i += clients {
				sent := time.Now()
				must(conn.Write(requests[i%len(requests)]))
				expectAllowed(reader)
				latencies[i] = time.Since(sent)
			}
		})
	}
	group.Wait()
	elapsed := time.Since(start)
	slices.Sort(latencies)
	return round{float64(count) / elapsed.Seconds(), latencies[count/2].Seconds() * 1000, latencies[count*99/100].Seconds() * 1000}
}

func expectAllowed(reader *bufio.Reader) {
	response, err := http.ReadResponse(reader, nil)
	check(err)
	body := must(io.ReadAll(response.Body))
	check(response.Body.Close())
	if !bytes.Contains(body, []byte(`"allowed":true`)) {
		log.Fatalf("a review was not allowed: %s", body)
	}
}

// alternateLoad loads the endpoints in turn. The first round warms them up, and is left out.
func alternateLoad(bodies [][]byte, endpoints ...endpoint) [][]round {
	const rounds, requests = 15, 10_000
	samples := make([][]round, len(endpoints))
	for n := range rounds + 1 {
		for i, e := range endpoints {
			if r := e.load(bodies, requests); n > 0 {
				samples[i] = append(samples[i], r)
			}
		}
	}
	return samples
}
