package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"raygate.io/raygate/internal/rules"
	"raygate.io/raygate/pkg/finding"
)

const (
	// patience is the chart's timeout for a webhook.
	patience = 5 * time.Second
	// floodFor is the length of each flood.
	floodFor = 8 * time.Second
)

const strictPolicy = `apiVersion: raygate.io/v1
kind: Policy
ray: {versions: ">=2.40.0"}
images: {allowedRegistries: [docker.io/rayproject], forbidFloatingTags: true}
limits: {maxWorkers: 100, maxResources: {cpu: 1000, nvidia.com/gpu: 16}}
custom:
- {id: named, expression: "object.metadata.name != ''", message: the object has no name}
rules:
`

// strictServer has limits and a custom rule, and every rule on.
func (b *bench) strictServer() server {
	policy, path := strictPolicy, b.scope.Path("policy.yaml")
	for _, rule := range rules.All {
		if rule.Severity == finding.Ignore {
			policy += "  " + rule.ID + ": warning\n"
		}
	}
	check(os.WriteFile(path, []byte(policy), 0o600))
	return b.serve("--standalone", "--policy", path)
}

// heavy measures what one costly object takes, and what floods of them and of slow connections do to ordinary requests.
func (b *bench) heavy() {
	var all, small [][]byte
	for _, c := range costlyObjects() {
		review := c.review("UPDATE")
		if all = append(all, review); len(review) <= 128<<10 {
			small = append(small, review)
		}
	}
	b.oneAtATime()
	b.flood("16 clients, costly", 16, sendEach(all))
	b.flood("400 clients, costly", 400, sendEach(all))
	b.flood("400 clients, small and costly", 400, sendEach(small))
	const headers = "POST /validate HTTP/1.1\r\nHost: raygate\r\nContent-Type: application/json\r\nContent-Length: 7000000\r\n"
	b.flood("1000 only declare a body", 1000, stall(headers+"\r\n"))
	b.flood("1000 stop within a body", 1000, stall(headers+"\r\n"+strings.Repeat(" ", 1<<20)))
	b.flood("1000 stop within headers", 1000, stall(headers+repeat(850, "\n", "h#:")+"\n"))
}

func (b *bench) oneAtATime() {
	s := b.strictServer()
	defer s.Kill()
	type cost struct {
		name    string
		seconds float64
	}
	var costs []cost
	client := s.client()
	for _, c := range costlyObjects() {
		for path, operation := range map[string]string{"/mutate": "CREATE", "/validate": "UPDATE"} {
			review, before := c.review(operation), s.cpuSeconds()
			answer := must(s.at(path).ask(client, review))
			if bytes.Contains(answer, []byte("input-unreadable")) || bytes.Contains(answer, []byte("could not check this object")) {
				check(fmt.Errorf("%s was not judged: %.500s", c.name, answer))
			}
			costs = append(costs, cost{c.name + ", " + path, s.cpuSeconds() - before})
		}
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(b.seconds, a.seconds) })
	for _, c := range costs[:5] {
		compare(c.name, "ms", c.seconds*1000, "CPU limit", 1000, "<=", 1)
	}
	s.comparePeak("one at a time")
}

// attack is one turn of one of a flood's clients.
type attack func(ctx context.Context, e endpoint, client *http.Client, turn int) error

func sendEach(reviews [][]byte) attack {
	return func(_ context.Context, e endpoint, client *http.Client, turn int) error {
		_, err := e.ask(client, reviews[turn%len(reviews)])
		return err
	}
}

// stall sends the start of a request, and waits for the server to hang up.
func stall(start string) attack {
	data := []byte(start)
	return func(ctx context.Context, e endpoint, _ *http.Client, _ int) error {
		if conn, err := (&tls.Dialer{Config: e.tls}).DialContext(ctx, "tcp", e.address); err == nil {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
			_, _ = conn.Write(data)
			_, _ = io.Copy(io.Discard, conn)
		}
		return nil
	}
}

// flood sends ordinary reviews from other namespaces, one after another, while many clients attack.
func (b *bench) flood(what string, count int, turn attack) {
	s := b.strictServer()
	defer s.Kill()
	e, ordinary := s.at("/validate"), reviews(true)
	ctx, cancel := context.WithTimeout(context.Background(), floodFor)
	defer cancel()
	var group sync.WaitGroup
	var turns, unanswered atomic.Int64
	for range count {
		group.Go(func() {
			client := e.client()
			defer client.CloseIdleConnections()
			for ctx.Err() == nil {
				if turn(ctx, e, client, int(turns.Add(1))) != nil {
					unanswered.Add(1)
				}
			}
		})
	}
	var latencies []float64
	refused := 0
	for client := e.client(); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		sent := time.Now()
		if answer, _ := e.ask(client, ordinary[len(latencies)]); !bytes.Contains(answer, []byte(`"allowed":true`)) {
			refused++
		}
		latencies = append(latencies, time.Since(sent).Seconds()*1000)
	}
	group.Wait()
	s.comparePeak(what)
	slices.Sort(latencies)
	fmt.Printf("    %d turns, %d unanswered; %d ordinary requests, %d not admitted, median %.0f ms, slowest %.0f ms\n",
		turns.Load(), unanswered.Load(), len(latencies), refused, latencies[len(latencies)/2], latencies[len(latencies)-1])
}

func (e endpoint) client() *http.Client {
	return &http.Client{Timeout: patience, Transport: &http.Transport{TLSClientConfig: e.tls}}
}

// ask returns an error wherever the API server would fall back on the failure policy.
func (e endpoint) ask(client *http.Client, review []byte) ([]byte, error) {
	response, err := client.Post("https://"+e.address+e.path, "application/json", bytes.NewReader(review))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the answer has status %s", response.Status)
	}
	return io.ReadAll(response.Body)
}

// cpuSeconds covers the whole process, and so the garbage collector too.
func (s server) cpuSeconds() (seconds float64) {
	response, err := http.Get("http://" + s.metrics + "/metrics")
	check(err)
	defer response.Body.Close()
	_, rest, _ := strings.Cut(string(must(io.ReadAll(response.Body))), "\nprocess_cpu_seconds_total ")
	must(fmt.Sscan(rest, &seconds))
	return seconds
}

func (s server) comparePeak(what string) {
	_, peak, err := s.Resident()
	check(err)
	compare(what, "MiB", peak, "peak limit", 256, "<=", 1)
}
