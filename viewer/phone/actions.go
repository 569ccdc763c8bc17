package phone

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"strconv"
	"strings"

	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/inbox"
)

const (
	maxBodyBytes = 2 * inbox.MaxTextBytes
	historyPage  = 300 // rows
)

// An action is the body of a POST. Whatever comes with the same Key happens once.
type action struct {
	Key   string `json:"key"`
	Text  string `json:"text"`
	Enter bool   `json:"enter"`
	Paste bool   `json:"paste"`
	// Secret types Text and Enter at a password prompt, and is refused anywhere else.
	Secret bool   `json:"secret"`
	Press  string `json:"press"` // a key's name, in place of the four above
	// Question is the id of the one that is answered or has been seen, and Choice counts from 0.
	Question string `json:"question"`
	Choice   *int   `json:"choice"`
}

func readAction(w http.ResponseWriter, r *http.Request) (body action, err error) {
	err = json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return body, wire.Errorf(wire.CodeTooLarge, "the text is over the limit of %d MiB", maxBodyBytes>>20)
	}
	if err != nil {
		return body, wire.Errorf(wire.CodeInvalid, "the body is not the JSON of an input or a message: %v", err)
	}
	// A message's key becomes its id, which agents put on command lines.
	isHex := strings.Trim(body.Key, "0123456789abcdef") == ""
	if !isHex || len(body.Key) < 8 || len(body.Key) > 64 {
		return body, wire.Errorf(wire.CodeInvalid, "key must be 8 to 64 lower-case hex digits")
	}
	return body, nil
}

func serveInput(w http.ResponseWriter, r *http.Request, a access) error {
	body, err := readAction(w, r)
	if err != nil {
		return err
	}
	var reply wire.SendReply
	if body.Press != "" {
		reply.Queued, err = a.session.PressAsPerson(r.Context(), body.Press, body.Key)
	} else {
		input := wire.Input{Text: body.Text, Key: body.Key}
		reply.Queued, err = a.session.Send(r.Context(), wire.SendRequest{Input: input, Enter: body.Enter, Paste: body.Paste, Secret: body.Secret, Person: true})
	}
	if err == nil {
		writeJSON(w, http.StatusOK, reply)
	}
	return err
}

func serveMessage(w http.ResponseWriter, r *http.Request, a access) error {
	body, err := readAction(w, r)
	if err != nil {
		return err
	}
	message, err := a.session.MessageOnce(r.Context(), body.Key, body.Text, "web")
	if err == nil {
		writeJSON(w, http.StatusOK, message)
	}
	return err
}

func serveUpload(w http.ResponseWriter, r *http.Request, a access) error {
	upload, err := a.session.Upload(r.URL.Query().Get("name"), r.Body)
	if err == nil {
		writeJSON(w, http.StatusCreated, upload)
	}
	return err
}

func (s *Server) serveHistory(w http.ResponseWriter, r *http.Request, a access) error {
	before, err := strconv.ParseInt(r.FormValue("before"), 10, 64)
	if err != nil {
		return wire.Errorf(wire.CodeInvalid, "before must be a row's number")
	}
	rows, err := a.session.Rows(r.Context(), wire.RowsRequest{History: historyPage, Before: &before})
	if err != nil {
		return err
	}
	if a.role == watcher {
		m, err := s.mask(r.Context())
		if err != nil {
			return err
		}
		rows = maskRows(m, rows)
	}
	writeJSON(w, http.StatusOK, map[string]any{"from": rows.From, "history": rows.History})
	return nil
}

func backLink(a access) string {
	return fmt.Sprintf(`<a class="button" href="/view/%s">Open the session</a>`, html.EscapeString(a.token))
}

func writeEnded(w http.ResponseWriter, a access, meta registry.Meta) {
	writeNotice(w, http.StatusOK, nameOf(meta)+" has ended", endingOf(meta).Words+".", backLink(a))
}

// serveKillQuestion only asks, since chat apps fetch links to preview them.
func serveKillQuestion(w http.ResponseWriter, _ *http.Request, a access) error {
	if a.meta.Status != registry.Running {
		writeEnded(w, a, a.meta)
		return nil
	}
	writeNotice(w, http.StatusOK, "Kill "+nameOf(a.meta)+"?", "This ends “"+commandOf(a.meta)+"” and everything it started.",
		`<form method="post"><button class="button danger">Kill session</button></form>`+backLink(a))
	return nil
}

func serveKill(w http.ResponseWriter, r *http.Request, a access) error {
	meta, err := a.session.Kill(r.Context())
	switch {
	case err != nil:
		return err
	case wantsPage(r):
		writeEnded(w, a, meta)
	default:
		writeJSON(w, http.StatusOK, map[string]any{"id": meta.ID, "status": meta.Status, "exit_code": meta.ExitCode})
	}
	return nil
}
