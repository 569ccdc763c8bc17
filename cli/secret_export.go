package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"localterm/registry/atomicfile"
	"localterm/registry/plaintext"
	"localterm/registry/secret"
)

func exportFlags(name, usage string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: name, Aliases: []string{name[:1]}, Value: "localterm-secrets.age", Usage: usage},
		&cli.StringFlag{Name: "passphrase", Aliases: []string{"p"}, Usage: "the passphrase's `TEXT`, or - for standard input; without it, it is asked for"},
	}
}

func exportSecretsVerb() *verb {
	return &verb{
		Name:        "export",
		Usage:       "write all secrets to a file that a passphrase protects",
		ArgsUsage:   " ",
		Description: "localterm secret export -o backup.age",
		Flags:       append(exportFlags("output", "the `FILE` to write, or - for standard output"), switchFlag("force", "overwrite the file if it exists")),
		Action:      withVault(exportSecrets),
	}
}

func importSecretsVerb() *verb {
	return &verb{
		Name:        "import",
		Usage:       "create or overwrite the secrets of an export",
		ArgsUsage:   " ",
		Description: "localterm secret import -i backup.age",
		Flags:       exportFlags("input", "the `FILE` to read, or - for standard input"),
		Action:      withVault(importSecrets),
	}
}

func exportSecrets(c *invocation, vault secret.Vault) error {
	path := c.String("output")
	if err := checkOverwrite(c, path); err != nil && path != "-" {
		return err
	}
	passphrase, err := secretFromFlag(c, "passphrase", "Passphrase", secret.MaxPassphraseBytes)
	if err != nil {
		return err
	}
	if !c.IsSet("passphrase") {
		again, err := askHidden("Passphrase again", "passphrase")
		if err != nil {
			return err
		}
		if again != passphrase {
			return errors.New("the two passphrases differ, so nothing was exported")
		}
	}
	exported, err := vault.Export(passphrase)
	if err != nil {
		return err
	}
	if path == "-" {
		_, err := os.Stdout.WriteString(exported.Data)
		return err
	}
	if err := writeExport(path, []byte(exported.Data)); err != nil {
		return err
	}
	return c.printLines(fmt.Sprintf("exported %d to %s (%d skipped for want of a value)", exported.Count, path, exported.Skipped))
}

func writeExport(path string, data []byte) error {
	info, err := os.Lstat(path)
	if err == nil && !info.Mode().IsRegular() { // a rename would replace the link, pipe or device
		return os.WriteFile(path, data, 0o600)
	}
	return atomicfile.Replace(path, data)
}

func importSecrets(c *invocation, vault secret.Vault) (err error) {
	input := os.Stdin
	if path := c.String("input"); path != "-" {
		input, err = os.Open(path)
		if err != nil {
			return err
		}
		defer input.Close()
	} else if c.String("passphrase") == "-" {
		return usagef(c, "--input and --passphrase cannot both be -")
	}
	data, err := io.ReadAll(io.LimitReader(input, secret.MaxExportBytes+1))
	if err != nil {
		return err
	}
	data = plaintext.Decode(data)
	passphrase, err := secretFromFlag(c, "passphrase", "Passphrase", secret.MaxPassphraseBytes)
	if err != nil {
		return err
	}
	result, err := vault.Import(passphrase, string(data))
	if err != nil {
		return err
	}
	for _, failure := range result.Errors {
		c.note("warning: %s was not imported: %s", failure.Name, failure.Message)
	}
	if result.Imported == 0 && len(result.Errors) > 0 {
		return errors.New("nothing was imported")
	}
	return c.printLines(fmt.Sprintf("imported %d (%d created, %d updated)", result.Imported, result.Created, result.Updated))
}
