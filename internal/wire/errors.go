package wire

// Error is a Gateway's refusal. OpenClaw's clients drop one that has no Code
// or no Message.
type Error struct {
	Code      string  `json:"code"`
	Message   string  `json:"message"`
	Details   Details `json:"details,omitzero"`
	Retryable bool    `json:"retryable,omitzero"`
}

func (e *Error) Error() string { return e.Message }

// The values of [Error.Code].
const (
	InvalidRequest = "INVALID_REQUEST"
	NotPaired      = "NOT_PAIRED"
	Forbidden      = "FORBIDDEN"
	Unavailable    = "UNAVAILABLE"
)

// Details is what clients branch on.
type Details struct {
	Code    string `json:"code,omitzero"`
	Message string `json:"message,omitzero"`

	ExpectedProtocol int `json:"expectedProtocol,omitzero"`

	RequestID           string `json:"requestId,omitzero"`
	Reason              string `json:"reason,omitzero"`
	PauseReconnect      *bool  `json:"pauseReconnect,omitzero"`
	RecommendedNextStep string `json:"recommendedNextStep,omitzero"`

	MissingScope   string   `json:"missingScope,omitzero"`
	RequiredScopes []string `json:"requiredScopes,omitzero"`

	NodeError *InvokeError `json:"nodeError,omitzero"`

	// Codexsup is set only by this SDK's Gateway.
	Codexsup *Cause `json:"codexsup,omitzero"`
}

// Cause is the SDK's own account of a failure.
type Cause struct {
	Code       string  `json:"code"`
	HeldBy     *Holder `json:"heldBy,omitzero"`
	NextCursor string  `json:"nextCursor,omitzero"`
	Retryable  bool    `json:"retryable,omitzero"`
	Next       *Step   `json:"next,omitzero"`
}

// Step is what to do about a failure.
type Step struct {
	Action string `json:"action"`
	Target string `json:"target,omitzero"`
}

// Holder is the process that has a thread open.
type Holder struct {
	PID     int    `json:"pid"`
	Program string `json:"program"`
}

// The values of [Details.Code].
const (
	ProtocolMismatch       = "PROTOCOL_MISMATCH"
	TokenMissing           = "AUTH_TOKEN_MISSING"
	TokenMismatch          = "AUTH_TOKEN_MISMATCH"
	DeviceTokenMismatch    = "AUTH_DEVICE_TOKEN_MISMATCH"
	ScopeMismatch          = "AUTH_SCOPE_MISMATCH"
	NonceMismatch          = "DEVICE_AUTH_NONCE_MISMATCH"
	SignatureInvalid       = "DEVICE_AUTH_SIGNATURE_INVALID"
	SignatureExpired       = "DEVICE_AUTH_SIGNATURE_EXPIRED"
	DeviceIDMismatch       = "DEVICE_AUTH_DEVICE_ID_MISMATCH"
	DeviceIdentityRequired = "DEVICE_IDENTITY_REQUIRED"
	PairingRequired        = "PAIRING_REQUIRED"
	PairingRejected        = "PAIRING_REJECTED"
	MissingScope           = "MISSING_SCOPE"
	CatalogError           = "catalog_error"
)

// Invalid returns an [InvalidRequest] with a code in its details.
func Invalid(detail, message string) *Error {
	return &Error{Code: InvalidRequest, Message: message, Details: Details{Code: detail}}
}
