package main

import (
	"time"

	"localterm/cmd/internal/programs"
	"localterm/host/vt"
)

const menuRounds = 3

// measureMenu times the turn that opens a menu, beside the time that its screen takes to settle.
// Each round has new shells, so that no menu needs to be left.
func (l *lab) measureMenu(menu programs.Menu) (results []result, err error) {
	var itself []time.Duration
	took := make([][]time.Duration, len(probeSettings))
	verdicts := make([]*programSession, len(probeSettings))
	for range menuRounds {
		t, err := l.startTrio(menu.Shell)
		if err == nil {
			err = t.openMenu(menu)
		}
		t.close()
		if err != nil {
			return nil, err
		}
		itself = append(itself, t.itself)
		for i, s := range t.sessions {
			took[i] = append(took[i], s.took)
			if verdicts[i] == nil || s.fault != "" {
				verdicts[i] = s
			}
		}
	}
	for i, s := range verdicts {
		s.program.Name = menu.Name
		s.took = median(took[i])
		results = append(results, s.result(median(itself), atMostMore(200)))
	}
	return results, nil
}

func (t *trio) openMenu(menu programs.Menu) error {
	settling, err := t.openBareMenu(menu)
	if err != nil {
		return err
	}
	call, err := timed(t.callCLI)(0)
	if err != nil {
		return err
	}
	t.itself = settling + call
	for _, s := range t.sessions {
		reply, err := s.turn(menu.Text)
		if err != nil {
			return err
		}
		s.took = reply.took
		// A menu is no prompt, so a turn that ends on a settled screen may call that a guess.
		if reply.Reason == "timeout" {
			s.fault = "late"
		} else if !menu.IsDrawn(reply.Output) {
			s.fault = "cut"
		}
	}
	return nil
}

func (t *trio) openBareMenu(menu programs.Menu) (time.Duration, error) {
	started := time.Now()
	if err := t.bare.Type(menu.Text + "\r"); err != nil {
		return 0, err
	}
	err := t.bare.Await("the menu", func(screen *vt.Terminal) bool { return menu.IsDrawn(screen.ScreenText()) })
	if err != nil {
		return 0, err
	}
	settled, err := t.bare.Settle(200 * time.Millisecond)
	return settled.Sub(started), err
}
