package github

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"localterm/automation/tracker"
	"localterm/registry"
	"localterm/registry/secret"
)

const ghPatience = 15 * time.Second

// hostOf is the name that gh knows an API by.
func hostOf(apiURL string) string {
	api, err := url.Parse(apiURL)
	if err != nil {
		return ""
	} else if api.Host == "api.github.com" || strings.HasSuffix(api.Host, ".ghe.com") {
		return strings.TrimPrefix(api.Host, "api.")
	}
	return api.Host
}

func tokenVariables(repo tracker.Repo) []string {
	if hostOf(repo.APIURL) == "github.com" {
		return []string{"GH_TOKEN", "GITHUB_TOKEN"}
	}
	return []string{"GH_ENTERPRISE_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"}
}

// TokenVariable names the variable of this process that a repository's token comes from, or is "".
func TokenVariable(repo tracker.Repo) string {
	for _, name := range tokenVariables(repo) {
		if repo.Secret == "" && strings.TrimSpace(os.Getenv(name)) != "" {
			return name
		}
	}
	return ""
}

func findToken(ctx context.Context, home registry.Home, repo tracker.Repo) (string, error) {
	token, source, err := lookUpToken(ctx, secret.Open(home), repo)
	token = strings.TrimSpace(strings.TrimPrefix(token, "\ufeff"))
	if err == nil && (token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })) {
		err = fmt.Errorf("%s gives no token: that is one word of ASCII", source)
	}
	if err != nil {
		return "", err
	}
	return token, nil
}

func lookUpToken(ctx context.Context, vault secret.Vault, repo tracker.Repo) (token, source string, err error) {
	if name := TokenVariable(repo); name != "" {
		return os.Getenv(name), name, nil
	}
	name, vaultErr := repo.Secret, error(nil)
	if name == "" {
		name, vaultErr = secretFor(vault, tokenVariables(repo))
	}
	if name != "" {
		token, err = vault.Value(name)
		return token, "the secret " + name, err
	}
	ctx, cancel := context.WithTimeout(ctx, ghPatience)
	defer cancel()
	host := hostOf(repo.APIURL)
	gh := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", host)
	gh.WaitDelay = time.Second
	printed, err := gh.Output()
	if err != nil && vaultErr != nil {
		err = fmt.Errorf("there is no token for %s, and the secrets cannot be read: %w", host, vaultErr)
	} else if err != nil {
		err = fmt.Errorf("there is no token for %s: run `localterm secret set github -e GH_TOKEN` or `gh auth login`, or set GH_TOKEN (gh: %w)", host, err)
	}
	return string(printed), "`gh auth token`", err
}

// secretFor is the secret that has the first of these variables, or "".
func secretFor(vault secret.Vault, variables []string) (string, error) {
	if names, err := vault.Names(); len(names) == 0 { // spares the keyring a visit
		return "", err
	}
	secrets, _, err := vault.List()
	for _, variable := range variables {
		if i := slices.IndexFunc(secrets, func(s secret.Secret) bool { return s.HasValue && s.EnvVar == variable }); i >= 0 {
			return secrets[i].Name, nil
		}
	}
	return "", err
}
