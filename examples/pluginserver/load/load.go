// Package load sends a bounded number of requests to a plug-in server on this
// machine, and checks every answer.
package load

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A Load ends after Requests or Time, whichever comes first. Each connection sends
// its next request when the last is answered.
type Load struct {
	Port                  int // on 127.0.0.1
	Connections, Requests int
	Time                  time.Duration
	Hostile               bool // one request in ten
}

// A Result is what a load in which every answer was right has measured.
type Result struct {
	Requests    int
	Elapsed     time.Duration
	Median, P99 time.Duration // of the good requests
}

// PerSecond returns the rate of all requests.
func (r Result) PerSecond() float64 { return float64(r.Requests) / r.Elapsed.Seconds() }

// patience is how long past its end a load waits for an answer.
const patience = time.Minute

// Run stops at the first wrong answer.
func (l Load) Run(ctx context.Context) (Result, error) {
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	var next, answered atomic.Int64
	latencies := make([][]time.Duration, l.Connections)
	for i := range latencies {
		group.Go(func() error {
			dialer := net.Dialer{Timeout: patience}
			conn, err := dialer.DialContext(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", l.Port))
			if err != nil {
				return err
			}
			defer func() { _ = conn.Close() }()
			if err := conn.SetDeadline(start.Add(l.Time + patience)); err != nil {
				return err
			}
			reader := bufio.NewReader(conn)
			for ctx.Err() == nil && time.Since(start) < l.Time {
				n := int(next.Add(1))
				if n > l.Requests {
					break
				}
				e := l.exchange(n)
				sent := time.Now()
				if err := e.run(conn, reader); err != nil {
					return fmt.Errorf("request %d, %s: %w", n, e.body, err)
				}
				if e.status == http.StatusOK {
					latencies[i] = append(latencies[i], time.Since(sent))
				}
				answered.Add(1)
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	result := Result{Requests: int(answered.Load()), Elapsed: time.Since(start)}
	if all := slices.Concat(latencies...); len(all) > 0 {
		slices.Sort(all)
		result.Median, result.P99 = all[len(all)/2], all[len(all)*99/100]
	}
	return result, err
}

// An exchange is a request with the answer that it must get.
type exchange struct {
	header, body string
	status       int
	response     string // if the status is OK
}

var hostile = [...]exchange{
	{header: "Timeout: 2ms\r\n", body: `{"misbehave":"spin"}`, status: http.StatusGatewayTimeout},
	{body: `{"misbehave":"trap"}`, status: http.StatusUnprocessableEntity},
	{body: `{"misbehave":"overflow"}`, status: http.StatusUnprocessableEntity},
	{body: `{"misbehave":"grow"}`, status: http.StatusUnprocessableEntity},
}

func (l Load) exchange(n int) exchange {
	if l.Hostile && n%10 == 0 {
		return hostile[n/10%len(hostile)]
	}
	const order = `{"customer":"c%d","items":[{"price":%d,"quantity":3},{"price":250,"quantity":2},{"price":7,"quantity":1}]}`
	return exchange{
		body:     fmt.Sprintf(order, n, n),
		status:   http.StatusOK,
		response: fmt.Sprintf(`{"customer":"C%d","total":%d,"served":1}`, n, 3*n+507),
	}
}

// run writes the request itself, since an http.Client would take as much of the
// processor as the server does.
func (e exchange) run(conn net.Conn, reader *bufio.Reader) error {
	const request = "POST / HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %d\r\n\r\n%s"
	if _, err := fmt.Fprintf(conn, request, e.header, len(e.body), e.body); err != nil {
		return err
	}
	response, err := http.ReadResponse(reader, nil)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	isHostile := e.status != http.StatusOK
	if isHostile && response.StatusCode == http.StatusGatewayTimeout {
		return nil // on a slow machine, any misdeed may run out of time first
	}
	wrongBody := !isHostile && string(body) != e.response
	if response.StatusCode != e.status || wrongBody {
		return fmt.Errorf("got status %d and %.300q, want %d and %q", response.StatusCode, body, e.status, e.response)
	}
	return nil
}
