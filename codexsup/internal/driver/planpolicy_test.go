package driver

import (
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/model"
)

func TestASideQuestionUnderAProfileGetsNoFiles(t *testing.T) {
	for sandbox, want := range map[string]bool{appserver.PolicyProfile: true, appserver.PolicyReadOnly: false} {
		o := &operation{Req: model.Request{Verb: model.Ask}, Agent: new(homes.Agent)}
		o.home, o.Lease = new(homes.Home), new(appserver.Lease)
		var config appserver.Config
		config.Sandbox.Type = sandbox
		if policy, err := o.choosePolicy(config); err != nil || policy.Sealed != want {
			t.Errorf("under %s the policy is %+v, %v", sandbox, policy, err)
		}
	}
}
