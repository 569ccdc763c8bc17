// Package socket is the websocket that the rest of localterm uses. It alone imports the library.
package socket

import (
	"context"
	"net/http"

	"nhooyr.io/websocket" // the same code as its successor, to which this line is the whole move
)

// MaxMessageBytes limits what the other side may send at once.
const MaxMessageBytes = 16 << 20

// Conn is one websocket. One goroutine may read while others write.
type Conn struct{ conn *websocket.Conn }

// Accept upgrades a request, or answers it with an error. It checks no origin: the caller has decided who may come in.
func Accept(w http.ResponseWriter, r *http.Request) (*Conn, error) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(MaxMessageBytes)
	return &Conn{conn}, nil
}

// Dial opens a websocket. status is the HTTP status of the handshake, or 0 if none came.
func Dial(ctx context.Context, url string, header http.Header, protocols ...string) (c *Conn, status int, err error) {
	conn, response, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPHeader: header, Subprotocols: protocols}) //nolint:bodyclose // the library does
	if response != nil {
		status = response.StatusCode
	}
	if err != nil {
		return nil, status, err
	}
	conn.SetReadLimit(-1)
	return &Conn{conn}, status, nil
}

// Limit lowers the size of the messages that are taken.
func (c *Conn) Limit(bytes int64) { c.conn.SetReadLimit(bytes) }

// Read waits for a message. If ctx ends first, the socket is closed.
func (c *Conn) Read(ctx context.Context) (data []byte, isText bool, err error) {
	kind, data, err := c.conn.Read(ctx)
	return data, kind == websocket.MessageText, err
}

// WriteText sends a text message, which must be UTF-8. If ctx ends first, the socket is closed.
func (c *Conn) WriteText(ctx context.Context, data []byte) error {
	return c.conn.Write(ctx, websocket.MessageText, data)
}

// WriteBinary is WriteText for any bytes.
func (c *Conn) WriteBinary(ctx context.Context, data []byte) error {
	return c.conn.Write(ctx, websocket.MessageBinary, data)
}

// Ping waits for the other side's pong, which needs a Read under way.
func (c *Conn) Ping(ctx context.Context) error { return c.conn.Ping(ctx) }

// Close sends a close frame with a short reason, and waits a few seconds at most for the answer.
func (c *Conn) Close(reason string) { c.conn.Close(websocket.StatusNormalClosure, reason) }

// Drop closes at once.
func (c *Conn) Drop() { _ = c.conn.CloseNow() } // it may be closed already
