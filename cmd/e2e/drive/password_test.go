package drive_test

import (
	"testing"

	"localterm/cmd/e2e"
	"localterm/cmd/internal/programs"
)

func TestSendSecretBehindSSH(t *testing.T) {
	t.Parallel()
	withProbeOnAndOff(t, "ssh-bash", programs.Named("ssh-bash"), func(d driven) {
		u := d.With(e2e.FileStore)
		u.SetSecret("sudo", "PASSWORD", "hunter2")
		u.Fails(1, "not asking for a password", "send", d.id, "--secret", "sudo")
		u.Turn(d.id, `read -s -p '[sudo] password for me: ' word; echo "got ${#word}"`)
		u.OK("send", d.id, "--secret", "sudo")
		u.AwaitText(d.id, "got 7")
	})
}
