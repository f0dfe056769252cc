package appserver_test

import (
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

func TestOurOverridesKeepTheUsersOwn(t *testing.T) {
	home := codextest.NewHome(t)
	home.Configure(`sandbox_mode = "danger-full-access"`)
	for _, args := range []string{`-c sandbox_mode=read-only app-server`, `--config=sandbox_mode=read-only app-server --listen stdio://`, `app-server -c sandbox_mode=read-only`} {
		options := home.Options()
		options.Args, options.Config = strings.Fields(args), []string{"model=ours"}
		config := must(codextest.Dial(t, options).ReadConfig(t.Context(), home.Work))
		if config.Sandbox.Type != appserver.PolicyReadOnly || config.Model != "ours" {
			t.Errorf("%s gives %s and %s", args, config.Sandbox.Type, config.Model)
		}
	}
}
