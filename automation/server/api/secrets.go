package api

import (
	"net/http"

	"localterm/automation/server/route"
	"localterm/registry"
	"localterm/registry/secret"
)

type secretsReply struct {
	Supported bool            `json:"supported" doc:"Always true."`
	ShimsDir  string          `json:"shimsDir"`
	Store     string          `json:"store" is:"oneof=keychain|secret-service|file"`
	Secrets   []secret.Secret `json:"secrets"`
}

type secretBody struct {
	EnvVar string  `json:"envVar" is:"required"`
	Value  *string `json:"value" is:"min=1,max=8192" doc:"Leave it out to keep the stored one."`
}

type importBody struct {
	Passphrase string `json:"passphrase" is:"required,min=1,max=4096"`
	Data       string `json:"data" is:"required,min=1" doc:"The text of an export."`
}

type processesReply struct {
	Processes []secret.Process `json:"processes"`
}

type processBody struct {
	RequestedSecrets []string `json:"requestedSecrets" is:"required,max=32"`
}

type processReply struct {
	Process secret.Process `json:"process"`
}

// RegisterSecrets adds the routes of secrets and processes. It calls deleted after a secret has gone.
func RegisterSecrets(t *route.Table, home registry.Home, deleted func()) {
	vault := secret.Open(home)
	addVaultRoute(t, "GET /api/secrets", route.Doc{Summary: "List the secrets, without their values"},
		func(string, route.None) (secretsReply, error) {
			secrets, store, err := vault.List()
			return secretsReply{true, home.ShimsPath(), string(store), secrets}, err
		})
	addVaultRoute(t, "GET /api/secrets/{name}", route.Doc{Summary: "Show a secret, without its value"},
		func(name string, _ route.None) (secret.Secret, error) { return vault.Describe(name) })
	addVaultRoute(t, "PUT /api/secrets/{name}", route.Doc{Summary: "Create or change a secret", CheckPath: checkPathName(secret.CheckName)},
		func(name string, body secretBody) (secret.Secret, error) {
			if _, err := vault.Set(name, body.EnvVar, body.Value); err != nil {
				return secret.Secret{}, err
			}
			return vault.Describe(name)
		})
	addVaultRoute(t, "DELETE /api/secrets/{name}", route.Doc{Summary: "Delete a secret, and take it from every process and automation"},
		func(name string, _ route.None) (route.OK, error) {
			err := vault.Delete(name)
			if err == nil {
				deleted()
			}
			return route.Done(err)
		})
	addVaultRoute(t, "POST /api/secrets/import", route.Doc{Summary: "Create or overwrite the secrets of an export", MaxBody: secret.MaxExportBytes + 1<<20},
		func(_ string, body importBody) (secret.Imported, error) {
			return vault.Import(body.Passphrase, body.Data)
		})

	addVaultRoute(t, "GET /api/processes", route.Doc{Summary: "List the programs that get secrets"},
		func(string, route.None) (processesReply, error) {
			processes, err := vault.Processes()
			return processesReply{processes}, err
		})
	addVaultRoute(t, "PUT /api/processes/{name}", route.Doc{Summary: "Replace the secrets that a program gets", CheckPath: checkPathName(secret.CheckProcessName)},
		func(name string, body processBody) (processReply, error) {
			process, err := vault.SetProcess(name, body.RequestedSecrets)
			return processReply{process}, err
		})
	addVaultRoute(t, "DELETE /api/processes/{name}", route.Doc{Summary: "Stop giving a program secrets"},
		func(name string, _ route.None) (route.OK, error) { return route.Done(vault.DeleteProcess(name)) })
}

// addVaultRoute gives serve the path's name, and its refusals a status.
func addVaultRoute[In, Out any](t *route.Table, pattern string, doc route.Doc, serve func(name string, body In) (Out, error)) {
	route.Add(t, pattern, doc, func(r *http.Request, body In) (Out, error) {
		out, err := serve(r.PathValue("name"), body)
		return out, vaultError(err)
	})
}

func checkPathName(check func(name string) error) func(*http.Request) error {
	return func(r *http.Request) error { return vaultError(check(r.PathValue("name"))) }
}

func vaultError(err error) error {
	code, status := secret.CodeOf(err), http.StatusBadRequest
	switch code {
	case "":
		return err
	case secret.CodeNotFound:
		status = http.StatusNotFound
	case secret.CodeCapacity, secret.CodeBackend:
		status = http.StatusConflict
	}
	return route.Errorf(status, code, "%v", err)
}
