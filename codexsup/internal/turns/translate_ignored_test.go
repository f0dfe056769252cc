package turns_test

// ignoredNotifications says why nothing is done with each of these. A name that
// ends in a slash stands for all that begin so.
var ignoredNotifications = map[string][]string{
	"it only follows a call that we never make": {
		"account/login/", "account/gatewayOAuth/", "command/exec/", "externalAgentConfig/", "fs/", "fuzzyFileSearch/",
		"mcpServer/event/", "mcpServer/oauthLogin/", "process/", "thread/prediction/", "thread/realtime/", "thread/sample/",
		"thread/search/", "windowsSandbox/",
	},
	"it is about a part of Codex's own clients that a Chat does not have": {
		"account/updated", "app/", "project/", "remoteControl/", "skills/", "thread/attachment/", "thread/environment/",
		"thread/project/", "thread/readState/", "thread/section/", "turn/moderationMetadata",
	},
	"the item says the same once it is complete": {
		"item/commandExecution/outputDelta", "item/commandExecution/terminalInteraction", "item/fileChange/outputDelta",
		"item/fileChange/patchUpdated", "item/mcpToolCall/progress", "item/plan/delta", "item/reasoning/", "thread/compacted",
	},
	"its outcome comes as hook/completed or guardianWarning": {"hook/started", "item/autoApprovalReview/"},
	"the state that it reports is read when it is needed": {
		"thread/archived", "thread/deleted", "thread/goal/", "thread/queue/", "thread/settings/", "thread/started", "thread/unarchived",
	},
}

// ignoredRequests are declined, with a notice.
var ignoredRequests = map[string][]string{
	"Codex sends it only to a client that asks for it": {"account/chatgptAuthTokens/refresh", "attestation/generate", "currentTime/read"},
	"it belongs to the protocol before turn/start":     {"applyPatchApproval", "execCommandApproval"},
}

// ignoredMembers are those of a request that change neither what is shown nor how it is answered.
var ignoredMembers = map[string][]string{
	"it is Codex's own bookkeeping":                                          {"approvalId", "elicitationId", "startedAtMs"},
	"a Chat has one environment, the machine of its Codex":                   {"environmentId"},
	"it is a guess at what the command does, and the command is shown whole": {"commandActions"},
	"it offers to save a rule for good, which a Chat never does": {
		"availableDecisions", "proposedExecpolicyAmendment", "proposedNetworkPolicyAmendments",
	},
	"a question waits until it is answered or Codex withdraws it": {"autoResolutionMs", "isBlocking"},
	"such a request can only be declined":                         {"challenge"},
	"our tools have no namespace, and answer in text":             {"namespace", "supportedResultFormat"},
}
