package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/automation/server/control"
	"localterm/registry"
	"localterm/registry/secret"
)

func secretVerb() *verb {
	return &verb{
		Name:        "secret",
		Usage:       "keep values that programs and automations get as variables",
		Description: "localterm secret set weather-key -e WEATHER_KEY",
		Subverbs: []*verb{
			{
				Name:        "list",
				Usage:       "list the secrets and name their store",
				ArgsUsage:   " ",
				Description: "localterm secret list",
				Flags:       []cli.Flag{jsonFlag()},
				Action:      withVault(listSecrets),
			},
			{
				Name:        "get",
				Usage:       "print a value",
				ArgsUsage:   "NAME",
				Description: "localterm secret get weather-key",
				Completions: completions{"NAME": secretNames},
				Action:      withVault(getSecret, "NAME"),
			},
			{
				Name:        "set",
				Usage:       "create or change a secret",
				ArgsUsage:   "NAME",
				Description: "localterm secret set weather-key -e WEATHER_KEY",
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "env-var", Aliases: []string{"e"}, Usage: "the `VAR` that programs find it in"},
					&cli.StringFlag{Name: "value", Aliases: []string{"v"}, Usage: "the `VALUE`, or - for standard input; without it, a new secret's is asked for"},
				},
				Completions: completions{"NAME": secretNames},
				Action:      withVault(setSecret, "NAME"),
			},
			{
				Name:        "delete",
				Usage:       "delete a secret, and take it from every process and automation",
				ArgsUsage:   "NAME",
				Description: "localterm secret delete weather-key",
				Completions: completions{"NAME": secretNames},
				Action:      withVault(deleteSecret, "NAME"),
			},
			exportSecretsVerb(),
			importSecretsVerb(),
		},
	}
}

// withVault is the action of a verb with these arguments that works on the secrets.
func withVault(run func(*invocation, secret.Vault) error, names ...string) action {
	return withArguments(func(c *invocation, home registry.Home) error {
		return run(c, secret.Open(home))
	}, names...)
}

func listSecrets(c *invocation, vault secret.Vault) error {
	secrets, store, err := vault.List()
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return c.printJSON(map[string]any{"store": store, "secrets": secrets})
	}
	rows := [][]string{{"NAME", "ENV VAR", "VALUE"}}
	for _, s := range secrets {
		state := "no value"
		if s.HasValue {
			state = "set"
		}
		rows = append(rows, []string{s.Name, s.EnvVar, state})
	}
	if len(secrets) == 0 {
		rows = [][]string{{"no secrets (`localterm secret set NAME -e VAR` adds one)"}}
	}
	return c.printTable(append(rows, []string{"store: " + string(store)}))
}

func getSecret(c *invocation, vault secret.Vault) error {
	value, err := vault.Value(c.Args().First())
	if err != nil {
		return err
	}
	return c.printVerbatim(value)
}

func setSecret(c *invocation, vault secret.Vault) error {
	name := c.Args().First()
	envVar := strings.TrimSpace(c.String("env-var"))
	if err := cmp.Or(requireFlags(c, "env-var"), secret.CheckName(name), secret.CheckEnvVar(envVar)); err != nil {
		return err
	}
	names, err := vault.Names()
	if err != nil {
		return err
	}
	var value *string
	if c.IsSet("value") || !slices.Contains(names, name) {
		text, err := secretFromFlag(c, "value", "Value of "+name, secret.MaxValueBytes)
		if err != nil {
			return err
		}
		value = &text
	}
	if _, err := vault.Set(name, envVar, value); err != nil {
		return err
	}
	return c.printLines(fmt.Sprintf("set %s (%s)", name, envVar))
}

// deleteSecret goes through the supervisor if one runs, since only that may change the automations.
func deleteSecret(c *invocation, vault secret.Vault) error {
	name := c.Args().First()
	if err := secret.CheckName(name); err != nil {
		return err
	}
	home, err := registry.Locate()
	if err != nil {
		return err
	}
	if supervisor, running := control.Find(home); running {
		err = supervisor.Call(c.Context, http.MethodDelete, "/api/secrets/"+name, nil, nil)
	} else {
		err = vault.Delete(name)
	}
	if err != nil {
		return err
	}
	return c.printLines("deleted " + name)
}
