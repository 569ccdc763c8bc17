// Package remote reaches localterm on another machine, through a command such as ssh that carries
// standard input and output. The verb runs over there, in `localterm stdio`, one verb a link.
//
// The far end greets with a line, and from then on both ends send frames as host/wire has them.
// The two machines are upgraded apart, so kinds of frame and fields are only ever added.
package remote

import "localterm/host/wire"

// Protocol grows when a kind of frame or a field is added. Each end tells the other its own.
const Protocol = 3

// Verb is what follows the binary on the transport's command line, and the only word of ours that a remote shell sees.
const Verb = "stdio"

// greeting starts the line after which the frames begin. The protocol and the build follow it.
const greeting = "localterm-stdio "

// Kinds of frame. An attach also has those of a host's stream, which are capitals. Both ends skip what they do not know.
const (
	frameRequest   = 'q' // to the far end, first: a Request
	frameStdout    = 'o'
	frameStderr    = 'e'
	frameExit      = 'x' // last: the exit status, in decimal
	frameFound     = 'f' // the id that the verb's ID stands for
	frameMark      = 'm' // the cursor from which the verb goes on after the output so far
	frameReceipt   = 'r' // from the far end: say when the output so far is written; to it: it is
	frameHeartbeat = 'p' // both ways: tells a silent verb from a dead link
)

// Request is one command line to run. Arguments are bytes, as JSON strings would mangle those that are not UTF-8.
type Request struct {
	Protocol int       `json:"protocol"`
	Name     string    `json:"name"` // what the caller calls the machine, for the ids that are printed
	Args     [][]byte  `json:"args"`
	Stdin    []byte    `json:"stdin,omitempty"`
	Size     wire.Size `json:"size,omitzero"` // of the terminal that attaches

	// Repeated says that the request was sent over an earlier link too, where it may have arrived.
	Repeated bool `json:"repeated,omitempty"`
	// AgeMS is how long ago a repeated request was first sent.
	AgeMS int64 `json:"age_ms,omitempty"`
	// Session is set after a drop, so that a name cannot come to mean another session.
	Session string `json:"session,omitempty"`
	// Since is the last mark before the drop.
	Since string `json:"since,omitempty"`
}

func (r Remote) request(args []string) Request {
	request := Request{Protocol: Protocol, Name: r.Name}
	for _, arg := range args {
		request.Args = append(request.Args, []byte(arg))
	}
	return request
}
