package client

import (
	"errors"
	"os"
	"sync"
	"testing"
	"time"

	"localterm/host/wire"
	"localterm/registry"
)

func TestSetAccessKeepsARotationThatItWaitedFor(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	home := registry.Home(t.TempDir())
	dir := home.Dir("calm-fern-0001")
	must(os.MkdirAll(dir.Path(""), 0o700))
	rotation, err := dir.Claim()
	must(err)
	meta := registry.Meta{Status: registry.Exited, Token: "old", Share: registry.Share{LAN: true}}
	must(rotation.Write(meta))

	var rotating sync.WaitGroup
	rotating.Go(func() {
		time.Sleep(100 * time.Millisecond) // a wait for a lock makes no event
		meta.Token = "new"
		err = rotation.Write(meta)
		rotation.Release()
	})
	_, unshareErr := Session{Dir: dir}.SetAccess(t.Context(), wire.UpdateRequest{Share: &registry.Share{}})
	rotating.Wait()
	must(errors.Join(err, unshareErr))
	stored, err := dir.Meta()
	must(err)
	if stored.Token != "new" || stored.Share.LAN {
		t.Errorf("token %q and share %+v, want the new token and no share", stored.Token, stored.Share)
	}
}
