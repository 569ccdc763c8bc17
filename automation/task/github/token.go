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

	"localterm/automation/task/tracker"
	"localterm/registry"
	"localterm/registry/plaintext"
	"localterm/registry/secret"
)

const ghTimeout = 15 * time.Second

// hostOf is the name that gh knows an API by.
func hostOf(apiURL string) string {
	api, err := url.Parse(apiURL)
	if err != nil {
		return ""
	}
	if isHostedByGitHub(api.Hostname()) {
		return strings.TrimPrefix(strings.ToLower(api.Hostname()), "api.")
	}
	return api.Host
}

// isHostedByGitHub is false for an Enterprise Server, which somebody else runs.
func isHostedByGitHub(host string) bool {
	host = "." + strings.ToLower(host)
	return strings.HasSuffix(host, ".github.com") || strings.HasSuffix(host, ".ghe.com") || strings.HasSuffix(host, ".github.localhost")
}

// tokenVariables follows gh, so that a token goes only to the kind of host that it was made for.
func tokenVariables(repo tracker.Repo) []string {
	if isHostedByGitHub(hostOf(repo.APIURL)) {
		return []string{"GH_TOKEN", "GITHUB_TOKEN"}
	}
	return []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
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
	token = strings.TrimSpace(plaintext.Decode(token))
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
	var vaultErr error
	name := repo.Secret
	if name == "" {
		name, vaultErr = secretFor(vault, tokenVariables(repo))
	}
	if name != "" {
		token, err = vault.Value(name)
		return token, "the secret " + name, err
	}
	ctx, cancel := context.WithTimeout(ctx, ghTimeout)
	defer cancel()
	host := hostOf(repo.APIURL)
	gh := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", host)
	gh.WaitDelay = time.Second
	// The variables that count for this host are empty. An older gh would fall back to the others.
	gh.Env = append(os.Environ(), "GH_TOKEN=", "GITHUB_TOKEN=", "GH_ENTERPRISE_TOKEN=", "GITHUB_ENTERPRISE_TOKEN=")
	printed, err := gh.Output()
	if err != nil && vaultErr != nil {
		err = fmt.Errorf("there is no token for %s, and the secrets cannot be read: %w", host, vaultErr)
	} else if err != nil {
		err = fmt.Errorf("there is no token for %[1]s: run `localterm secret set github -e %[2]s` or `gh auth login --hostname %[1]s`, or set %[2]s (gh: %[3]w)",
			host, tokenVariables(repo)[0], err)
	}
	return string(printed), "`gh auth token`", err
}

// secretFor is the secret that has the first of these variables, or "".
func secretFor(vault secret.Vault, variables []string) (string, error) {
	if names, err := vault.Names(); len(names) == 0 { // so the keyring is not opened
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
