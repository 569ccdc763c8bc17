//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"localterm/host/remote/loopback"
)

// The slots whose programs run behind a relay, where the system has it.
const (
	sshSlot  = 2
	sudoSlot = 3
)

// setUpSSH starts an sshd of the round's own, on loopback.
func (r *round) setUpSSH() error {
	if err := os.Mkdir(r.path("ssh"), 0o700); err != nil {
		return err
	}
	sshd, err := loopback.Start(r.path("ssh"), r.dir, []string{"LANG=C.UTF-8"})
	if err != nil {
		return err
	}
	if err := r.tryRelay(sshd.SSH()); err != nil {
		sshd.Close()
		return err
	}
	r.sshd = sshd
	return nil
}

func (r *round) setUpSudo() error {
	if os.Getuid() != 0 {
		return errors.New("only root can signal what runs there")
	}
	err := r.tryRelay([]string{"sudo", "-n"})
	r.hasSudo = err == nil
	return err
}

func (r *round) tryRelay(relay []string) error {
	ctx, cancel := context.WithTimeout(context.Background(), r.timeout)
	defer cancel()
	said, err := r.command(ctx, relay[0], slices.Concat(relay[1:], []string{"true"})...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %.200q", err, said)
	}
	return nil
}

// relayOf gives the name of a slot's relay, and the command that goes before its program's.
func (r *round) relayOf(slot int) (name string, argv []string) {
	switch {
	case slot == sshSlot && r.sshd != nil:
		return "ssh", r.sshd.SSH("-t")
	case slot == sudoSlot && r.hasSudo:
		return "sudo", []string{"sudo", "-n"}
	}
	return "local", nil
}
