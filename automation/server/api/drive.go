package api

import (
	"net/http"
	"slices"

	"localterm/automation/server/route"
	"localterm/host/client"
	"localterm/host/keys"
	"localterm/host/launch"
	"localterm/host/vt"
	"localterm/host/wire"
)

type execBody struct {
	Command          string `json:"command" is:"required,min=1,max=1048576"`
	TimeoutMS        int64  `json:"timeoutMs" is:"min=1,max=1800000" doc:"The default is 120000."`
	OutputLimitBytes int    `json:"outputLimitBytes" is:"min=1,max=8388608" doc:"The default is 1 MiB."`
}

func (b execBody) request() wire.ExecRequest {
	return wire.ExecRequest{Command: []byte(b.Command), TimeoutMS: b.TimeoutMS, OutputLimit: b.OutputLimitBytes}
}

type sessionExecBody struct {
	execBody
	Nested bool `json:"nested" doc:"The prompt is that of a POSIX shell behind ssh, docker or kubectl."`
}

type execOnceBody struct {
	execBody
	shellBody
}

type inputBody struct {
	Data  string `json:"data" is:"required,max=65536"`
	Named bool   `json:"named" doc:"Split data at whitespace, and take words such as Enter or Ctrl-C for keys."`
}

type waitBody struct {
	Mode          string `json:"mode" is:"required,oneof=text|regex|idle|listening"`
	Text          string `json:"text" is:"for=text,required,min=1,max=65536"`
	CaseSensitive bool   `json:"caseSensitive" is:"for=text"`
	Regex         string `json:"regex" is:"for=regex,required,min=1,max=65536" doc:"RE2."`
	Since         string `json:"since" is:"for=text|regex,min=1" doc:"Match only after this cursor, from wait, tail or turn. The session may then have ended."`
	New           bool   `json:"new" is:"for=text|regex" doc:"Match only what comes from now on."`
	IdleMS        int64  `json:"idleMs" is:"for=idle,min=50,max=5000"`
	TimeoutMS     int64  `json:"timeoutMs" is:"min=1,max=300000" doc:"The default is 30000."`
}

func (b waitBody) check() error {
	_, err := client.CompileRegex(b.Regex)
	return err
}

type mouseBody struct {
	Action    string `json:"action" is:"required,oneof=click|drag|move|scroll"`
	Col       *int   `json:"col" is:"for=click|move|scroll,min=0,max=999"`
	Row       *int   `json:"row" is:"for=click|move|scroll,min=0,max=999"`
	OnText    string `json:"onText" is:"for=click,min=1,max=65536"`
	Button    string `json:"button" is:"for=click|drag,oneof=left|middle|right"`
	Clicks    int    `json:"clicks" is:"for=click,min=1,max=3"`
	FromCol   int    `json:"fromCol" is:"for=drag,required,min=0,max=999"`
	FromRow   int    `json:"fromRow" is:"for=drag,required,min=0,max=999"`
	ToCol     int    `json:"toCol" is:"for=drag,required,min=0,max=999"`
	ToRow     int    `json:"toRow" is:"for=drag,required,min=0,max=999"`
	Direction string `json:"direction" is:"for=scroll,required,oneof=up|down"`
	Amount    int    `json:"amount" is:"for=scroll,min=1,max=1000"`
}

func (b mouseBody) check() error {
	needsPosition := b.Action == "move" || (b.Action == "click" && b.OnText == "")
	if needsPosition && (b.Col == nil || b.Row == nil) {
		return route.Invalid("col and row are both needed (a click may have onText instead)")
	}
	return nil
}

func (b mouseBody) gesture() keys.Mouse {
	m := keys.Mouse{
		Action: b.Action, Col: b.FromCol, Row: b.FromRow, ToCol: b.ToCol, ToRow: b.ToRow,
		Button: b.Button, Clicks: b.Clicks, Direction: b.Direction, Amount: b.Amount,
	}
	if b.Col != nil {
		m.Col = *b.Col
	}
	if b.Row != nil {
		m.Row = *b.Row
	}
	return m
}

type paneReply struct {
	Text        string           `json:"text"`
	Dropped     bool             `json:"dropped,omitempty" doc:"Some of the rows that were asked for are no longer to be had."`
	Highlighted []wire.Highlight `json:"highlighted,omitempty" doc:"What stands out as selected on the screen."`
}

func (a api) addDriving(t *route.Table) {
	route.Add(t, "POST /api/exec", route.Doc{Summary: "Run a command in a new shell, which ends with it"}, a.execOnce)
	route.Add(t, "POST /api/sessions/{id}/exec", route.Doc{Summary: "Have a session's shell run a command"},
		on(a.openRunning, func(r *http.Request, s client.Session, body sessionExecBody) (client.Exec, error) {
			request := body.request()
			request.Nested = body.Nested
			return s.Exec(r.Context(), request)
		}))
	route.Add(t, "POST /api/sessions/{id}/input", route.Doc{Summary: "Type bytes or named keys"}, on(a.openRunning, input))
	route.AddRaw[paneReply](t, "GET /api/sessions/{id}/pane", route.Doc{
		Summary: "Read the screen row by row, or as a picture", Also: "image/png",
		Query: map[string]string{"lines": "The last rows, with history; up to 10000.", "format": "text (the default), ansi or png."},
	}, a.pane)
	route.Add(t, "POST /api/sessions/{id}/wait", route.Doc{Summary: "Wait for text, for a TCP port, or for the output to stop"}, on(a.open, a.wait))
	route.Add(t, "POST /api/sessions/{id}/mouse", route.Doc{Summary: "Click, drag, move or scroll"},
		on(a.openRunning, func(r *http.Request, s client.Session, body mouseBody) (client.Gesture, error) {
			return s.Mouse(r.Context(), body.gesture(), body.OnText)
		}))
	route.Add(t, "GET /api/sessions/{id}/mouse/state", route.Doc{Summary: "Say whether the program takes the mouse"},
		on(a.openRunning, func(r *http.Request, s client.Session, _ route.None) (client.MouseState, error) {
			return s.MouseState(r.Context())
		}))
}

func (a api) execOnce(r *http.Request, body execOnceBody) (client.Exec, error) {
	spec, err := body.spec()
	if err != nil {
		return client.Exec{}, err
	}
	result, warnings, err := launch.ExecOnce(r.Context(), a.home, spec, body.request())
	logWarnings(warnings)
	return result, err
}

func (a api) wait(r *http.Request, s client.Session, b waitBody) (client.Waited, error) {
	if b.Since == "" { // what came after a cursor can be searched after the end too
		if _, err := a.openRunning(r); err != nil {
			return client.Waited{}, err
		}
	}
	return s.WaitOnScreen(r.Context(), client.ScreenWait{
		Text: b.Text, Regex: b.Regex, CaseSensitive: b.CaseSensitive, Since: b.Since, New: b.New,
		Listening: b.Mode == "listening", IdleMS: b.IdleMS, TimeoutMS: b.TimeoutMS,
	})
}

func input(r *http.Request, s client.Session, body inputBody) (_ route.OK, err error) {
	if body.Named {
		_, err = s.Press(r.Context(), body.Data)
	} else {
		_, err = s.Type(r.Context(), []byte(body.Data))
	}
	return route.Done(err)
}

func (a api) pane(w http.ResponseWriter, r *http.Request) error {
	lines, err := linesOf(r)
	if err != nil {
		return err
	}
	format := r.URL.Query().Get("format")
	if !slices.Contains([]string{"", "text", "ansi", "png"}, format) {
		return route.Invalid("format must be text, ansi or png")
	}
	session, err := a.openRunning(r)
	if err != nil {
		return err
	}
	captured, err := session.Capture(r.Context(), min(lines, vt.HistoryRows), format == "ansi")
	if err != nil {
		return err
	}
	if format != "png" {
		route.WriteJSON(w, http.StatusOK, paneReply{captured.Text, captured.Dropped, captured.Highlighted()})
		return nil
	}
	image, err := captured.PNG()
	if err != nil {
		return route.Errorf(http.StatusConflict, wire.CodeTooLarge, "%v", err)
	}
	w.Header().Set("Content-Type", "image/png")
	_, _ = w.Write(image) // the caller may have hung up
	return nil
}
