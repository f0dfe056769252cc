package api

import (
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// JSON is an encoded JSON value. A []byte can be assigned to one.
type JSON = jsonx.Raw
