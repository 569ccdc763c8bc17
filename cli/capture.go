package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/vt"
	"localterm/host/wire"
)

func captureVerb() *verb {
	return &verb{
		Name:        "capture",
		Usage:       "print the screen row by row, or save a picture of it",
		ArgsUsage:   "ID",
		Description: "localterm session capture work --lines 200\nlocalterm session capture work --png -o shot.png",
		Flags: []cli.Flag{
			&cli.Int64Flag{Name: "lines", Usage: "the last `N` rows, with history", DefaultText: "the screen"},
			switchFlag("ansi", "keep colours and styles, as escape sequences"),
			switchFlag("png", "save a picture"),
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "the picture's `FILE`, or - for standard output", DefaultText: "pane-ID-TIME.png"},
			switchFlag("force", "overwrite a file that is no PNG picture"),
			jsonFlag(),
		},
		Remote: &remoteRule{AfterDrop: repeat, Run: captureRemote},
		Action: withSession(capture),
	}
}

type captureJSON struct {
	Text   string `json:"text"`
	Cols   int    `json:"cols"`
	Rows   int    `json:"rows"`
	Cursor struct {
		Col     int  `json:"col"`
		Row     int  `json:"row"`
		Visible bool `json:"visible"`
	} `json:"cursor"`
	Modes       vt.Modes         `json:"modes"`
	Highlighted []wire.Highlight `json:"highlighted"`
	Dropped     bool             `json:"dropped,omitempty"`
}

func capture(c *invocation, session client.Session) error {
	err := cmp.Or(
		atLeast(c, 1, "lines"),
		atMost(c, vt.HistoryRows, "lines"),
		exclusive(c, "png", "ansi"),
		exclusive(c, "png", "lines"),
	)
	if err != nil {
		return err
	}
	if c.IsSet("output") && !c.Bool("png") {
		return usagef(c, "--output goes with --png")
	}
	captured, err := session.Capture(c.Context, int(c.Int64("lines")), c.Bool("ansi"))
	screen := captured.Screen
	c.noteDropped(captured.Dropped)
	switch {
	case err != nil:
		return err
	case c.Bool("png"):
		image, err := captured.PNG()
		if err != nil {
			return err
		}
		return savePicture(c, session.ID(), image)
	case c.Bool("json"):
		out := captureJSON{Text: captured.Text, Modes: screen.Modes(), Highlighted: captured.Highlighted(), Dropped: captured.Dropped}
		out.Cols, out.Rows = screen.Size()
		out.Cursor.Col, out.Cursor.Row = screen.Cursor()
		out.Cursor.Visible = out.Modes.CursorVisible
		return c.printJSON(out)
	case captured.Text == "":
		return nil
	}
	err = c.printVerbatim(captured.Text)
	if !c.Bool("ansi") {
		c.noteHighlighted(captured.Highlighted())
	}
	return err
}

// captureRemote saves the picture of a remote's session on this machine.
func captureRemote(f *forwarding) error {
	if !f.c.Bool("png") {
		return f.runAsTyped()
	}
	var image bytes.Buffer
	id, err := f.run(&image, f.args("output=-", "force"))
	if err != nil {
		return err
	}
	return savePicture(f.c, filepath.Base(id), image.Bytes())
}

func savePicture(c *invocation, id string, image []byte) error {
	path := cmp.Or(c.String("output"), fmt.Sprintf("pane-%s-%d.png", id, time.Now().UnixMilli()))
	if path == "-" {
		_, err := c.stdout.Write(image)
		return err
	}
	if err := checkOverwrite(c, path); err != nil && !isPNGFile(path) { // a picture may replace a picture
		return err
	}
	if err := os.WriteFile(path, image, 0o600); err != nil {
		return fmt.Errorf("save the picture: %w", err)
	}
	if c.Bool("json") {
		return c.printJSON(map[string]any{"path": path, "bytes": len(image)})
	}
	return c.printLines(path)
}
