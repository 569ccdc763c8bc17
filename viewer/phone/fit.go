package phone

import (
	"context"
	"encoding/json"
	"sync"

	"localterm/host/wire"
	"localterm/viewer/socket"
)

// A fitRequest is all that a page says on its socket. It goes there since it must end with the page.
type fitRequest struct {
	Fit *wire.Size `json:"fit"` // null gives the size back
}

// readFitRequests returns when the page leaves.
func readFitRequests(ctx context.Context, conn *socket.Conn, a access) {
	var holding sync.WaitGroup
	defer holding.Wait()
	release := func() {}
	defer func() { release() }()
	conn.Limit(1024)
	for {
		data, _, err := conn.Read(ctx)
		var request fitRequest
		if err != nil || a.role != controller || json.Unmarshal(data, &request) != nil {
			return
		}
		release()
		if request.Fit == nil {
			continue
		}
		held, cancel := context.WithCancel(ctx)
		release = cancel
		holding.Go(func() {
			err := a.session.HoldSize(held, *request.Fit)
			if err != nil && held.Err() == nil {
				problem, _ := json.Marshal(frame{FitProblem: err.Error()}) // a frame always encodes
				_ = conn.WriteText(ctx, problem)                           // the page may have left
			}
		})
	}
}
