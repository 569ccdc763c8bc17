package api

import (
	"context"
	"net/http"
	"unicode/utf8"

	"localterm/automation/server/route"
	"localterm/host/client"
	"localterm/host/scrollback"
	"localterm/host/wire"
	"localterm/viewer/socket"
)

// connectHistory is how many rows from above the screen a new connection gets.
const connectHistory = 2000

const maxFrame = 256 << 10 // below the default limit of common clients

// connect joins a websocket to a session. One that does not read only stalls its own stream,
// and the host gives that a fresh screen when it reads again.
func (a api) connect(w http.ResponseWriter, r *http.Request) error {
	session, err := a.openInScope(r)
	if err != nil {
		return err
	}
	if r.Header.Get("Upgrade") == "" {
		return route.Errorf(http.StatusUpgradeRequired, "upgrade_required", "this route is a websocket; for text there is /api/sessions/%s/pane", session.ID())
	}
	stream, err := session.Stream(wire.StreamRequest{History: connectHistory})
	if err != nil {
		return err
	}
	defer stream.Close()
	conn, err := socket.Accept(w, r)
	if err != nil {
		return nil //nolint:nilerr // Accept has answered
	}
	defer conn.Drop()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go func() {
		defer stream.Close()
		defer cancel()
		for {
			keys, _, err := conn.Read(ctx)
			if err != nil || stream.Type(keys) != nil {
				return
			}
		}
	}()
	if relayOutput(ctx, stream, conn) == nil {
		conn.Close("the program has ended")
	}
	return nil
}

func relayOutput(ctx context.Context, stream *client.Stream, conn *socket.Conn) error {
	var buffer []byte
	for {
		update, err := stream.NextInto(buffer)
		if err != nil || update.Ended != nil {
			return err
		}
		if cap(update.Data) <= maxFrame { // a larger one is not worth keeping
			buffer = update.Data
		}
		for data := update.Data; len(data) > 0; {
			n, isText := nextFrame(data)
			write := conn.WriteBinary
			if isText {
				write = conn.WriteText
			}
			if err := write(ctx, data[:n]); err != nil {
				return err
			}
			data = data[n:]
		}
	}
}

// nextFrame is how much of data goes into one frame: UTF-8 as text, since some clients drop binary frames, and the rest as binary.
func nextFrame(data []byte) (n int, isText bool) {
	if len(data) > maxFrame {
		data = data[:scrollback.WholeCharacters(data[:maxFrame])]
	}
	if utf8.Valid(data) {
		return len(data), true
	}
	for n < len(data) {
		r, size := utf8.DecodeRune(data[n:])
		valid := r != utf8.RuneError || size > 1
		if n == 0 {
			isText = valid
		} else if valid != isText {
			break
		}
		n += size
	}
	return n, isText
}
