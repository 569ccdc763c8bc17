package route

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"time"

	"localterm/registry/schema"
)

const (
	defaultMaxBody = 2 << 20
	maxDiscarded   = 256 << 20
	// bodyTimeout is how long a caller may take to send a body.
	bodyTimeout = time.Minute
)

func readBody(w http.ResponseWriter, r *http.Request, doc Doc, target any) error {
	limit := cmp.Or(doc.MaxBody, defaultMaxBody)
	tooLarge := Errorf(http.StatusRequestEntityTooLarge, "too_large", "the body is over this route's limit of %d MiB", limit>>20)
	if r.ContentLength > limit && r.Header.Get("Expect") != "" { // the caller has not begun to send it
		return tooLarge
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout)) // without it, a slow caller only holds its own connection
	var data []byte
	var err error
	if r.ContentLength <= limit {
		data, err = io.ReadAll(io.LimitReader(r.Body, limit+1))
	}
	if max(r.ContentLength, int64(len(data))) > limit {
		_, _ = io.CopyN(io.Discard, r.Body, maxDiscarded) // a caller that is cut off as it sends sees a reset, not the reply
		return tooLarge
	}
	_ = control.SetReadDeadline(time.Time{})
	if len(bytes.TrimSpace(data)) == 0 && err == nil {
		if doc.EmptyBody {
			return nil
		}
		return Invalid("the body is missing: send a JSON object, {} at least")
	}
	if err == nil {
		err = schema.Decode(data, target)
	}
	if err != nil {
		return Invalid("%v", err)
	}
	return nil
}

// WriteJSON sends a reply.
func WriteJSON(w http.ResponseWriter, status int, reply any) {
	body := encode(reply)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // the caller may have hung up
}

// sendJSON is WriteJSON that says whether the connection has taken the reply.
// It names no length, so for the caller the reply ends only when the handler has.
func sendJSON(w http.ResponseWriter, reply any) error {
	w.Header().Set("Content-Type", "application/json")
	if _, err := w.Write(encode(reply)); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}

func encode(reply any) []byte {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(reply); err != nil {
		panic(err) // a reply's type is wrong
	}
	return body.Bytes()[:body.Len()-1]
}
