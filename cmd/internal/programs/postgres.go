package programs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// startPostgres gives psql a server of its own, which listens only on a socket in a private folder.
func startPostgres(in *Instance) error {
	bin, err := postgresPrograms()
	if err != nil {
		return err
	}
	dir, err := in.tempDir()
	if err != nil {
		return err
	}
	var account *syscall.Credential
	if os.Getuid() == 0 { // the server refuses to run as root
		const nobody = 65534
		account = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(dir, nobody, nobody); err != nil {
			return err
		}
	}
	run := func(program string, args ...string) error {
		cmd := exec.Command(filepath.Join(bin, program), args...)
		cmd.Dir = dir
		cmd.Env = []string{"PGDATA=" + filepath.Join(dir, "data"), "LC_ALL=C"}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: account}
		out, err := cmd.CombinedOutput()
		if err != nil {
			return fmt.Errorf("%s: %w: %s", program, err, out)
		}
		return nil
	}
	if err := run("initdb", "--no-sync", "--auth=trust", "--username=user"); err != nil {
		return err
	}
	in.onClose(func() { _ = run("pg_ctl", "stop", "--mode=immediate") }) // fails if it never started
	in.Env = append(in.Env, "PGHOST="+dir, "PGUSER=user")
	return run("pg_ctl", "start", "--log=log", "-o", "-c listen_addresses= -c fsync=off -k "+dir)
}

// postgresPrograms is the folder of the server's programs, which Debian keeps off PATH.
func postgresPrograms() (string, error) {
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is valid
	if len(installed) > 0 {
		return filepath.Dir(installed[0]), nil
	}
	initdb, err := find("initdb")
	return filepath.Dir(initdb), err
}
