package cli

import (
	"fmt"
	"io"
	"path"
	"sync"
	"time"

	"raygate.io/raygate/internal/imagescan"
)

// logInterval is how often a scan reports where there is no terminal.
const logInterval = 10 * time.Second

// showScan reports on a scan until the function that it returns is called, and then once more.
func showScan(w io.Writer, key string, p *imagescan.Progress) (done func()) {
	start, end, interval := "", "\n", logInterval
	if isTerminal(w) {
		start, end, interval = clearLine, "", progressInterval
	}
	line := func() string {
		text := fmt.Sprintf("%d of %d layers (%d cached), %.1f", p.Done.Load(), p.Layers.Load(), p.Cached.Load(), float64(p.Bytes.Load())/1e6)
		if total := p.Total.Load(); total > 0 {
			text += fmt.Sprintf(" of %.1f", float64(total)/1e6)
		}
		return text + " MB read"
	}
	ticker, stop := time.NewTicker(interval), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ticker.C:
				// A line that wraps could not be cleared.
				fmt.Fprintf(w, "%s%.24s: %s%s", start, path.Base(key), line(), end)
			case <-stop:
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(stop)
		running.Wait()
		fmt.Fprintf(w, "%s%s: %s\n", start, key, line())
	}
}
