package mcp

import (
	"cmp"
	"context"
	"strings"

	"localterm/host/client"
)

type readSessionArguments struct {
	sessionArgument
	Lines int    `json:"lines" is:"min=1,max=10000"`
	Since string `json:"since" doc:"A cursor from read or turn."`
}

func read(ctx context.Context, s client.Session, a readSessionArguments) (any, error) {
	tail, err := s.Tail(ctx, client.TailQuery{Lines: cmp.Or(a.Lines, client.DefaultTailLines), Since: a.Since})
	if err != nil {
		return nil, err
	}
	status, err := s.Status(ctx)
	result := summary(status)
	result["text"], result["cursor"] = clipResult(strings.Join(append(tail.Lines, tail.Partial...), "\n")), tail.Cursor
	if ports, _ := client.ListeningPorts(status.Meta); len(ports) > 0 { // the text is worth having without them
		result["listening_ports"] = ports
	}
	if status.Choices != nil || len(tail.Partial) == 0 { // a menu, or perhaps a full screen
		result = withScreenState(ctx, s, result)
	}
	if tail.Dropped {
		result["dropped"] = true
	}
	return result, err
}

func screenshot(ctx context.Context, s client.Session, _ sessionArgument) (any, error) {
	captured, err := s.Capture(ctx, 0, false)
	if err != nil {
		return nil, err
	}
	png, err := captured.PNG()
	return image(png), err
}

type pressArguments struct {
	sessionArgument
	Keys string `json:"keys" is:"required" doc:"Such as: Escape : w q Enter, Ctrl-C, Up, F2. Other words are typed."`
}

func press(ctx context.Context, s client.Session, a pressArguments) (any, error) {
	if _, err := s.Press(ctx, a.Keys); err != nil {
		return nil, err
	}
	settled, err := s.WaitOnScreen(ctx, client.ScreenWait{IdleMS: 150, TimeoutMS: 1500})
	return withScreenState(ctx, s, object{"screen": clipResult(settled.Snapshot)}), err
}
