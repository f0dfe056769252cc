package gateway

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/creachadair/jrpc2"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/netguard"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/internal/wire"
)

const (
	// maxPost holds the longest message however it is escaped.
	maxPost  = 16 << 20
	maxBatch = 100
	// refusedCode is JSON-RPC's first code for a server's own errors.
	refusedCode jrpc2.Code = -32000
)

type rpcResponse struct {
	Version string    `json:"jsonrpc"`
	ID      jsonx.Raw `json:"id"`
	Result  any       `json:"-"`
	Error   *rpcError `json:"error,omitzero"`
}

type rpcError struct {
	Code    jrpc2.Code  `json:"code"`
	Message string      `json:"message"`
	Data    *wire.Cause `json:"data,omitzero"`
}

func (s *server) serveJSONRPC(w http.ResponseWriter, r *http.Request) {
	out := &rpcWriter{w, http.NewResponseController(w), s.timing.write}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	// A writer without deadlines is a host's own, and so are its bounds.
	_ = out.control.SetReadDeadline(time.Now().Add(s.timing.handshake))
	token := s.bearer(r)
	if token == nil {
		w.Header().Set("WWW-Authenticate", "Bearer")
		out.refuse(http.StatusUnauthorized, errorOf(failure(codexsup.ErrForbidden.Errorf("send an operator's token as `Authorization: Bearer TOKEN`"))))
		return
	}
	ctx, cancel := syncx.Until(r.Context(), s.life)
	defer cancel()
	if token.caller.Authority != nil {
		defer context.AfterFunc(token.caller.Authority, cancel)()
	}
	_ = out.control.SetReadDeadline(time.Now().Add(s.timing.write))
	requests, status, refusal := readRequests(w, r)
	if refusal != nil {
		out.refuse(status, refusal)
		return
	}
	_ = out.control.SetReadDeadline(time.Time{})

	session := &session{server: s, token: token, from: netguard.RemoteIP(r), sup: s.owner.As(token.caller)}
	opening, closing := "", ""
	for _, request := range requests {
		if request.Method == "" && request.Error == nil {
			request.Error = &jrpc2.Error{Code: jrpc2.InvalidRequest, Message: "the request has no method"}
		}
		c := &call{session: session}
		response := c.answer(ctx, request)
		if request.ID != "" || request.Error != nil {
			if request.Batch {
				opening, closing = cmp.Or(opening, "["), "]"
			}
			out.write([]byte(opening), response.encode())
			opening = ","
		}
		c.replied()
	}
	if opening == "" {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	out.write([]byte(closing + "\n"))
}

func readRequests(w http.ResponseWriter, r *http.Request) ([]*jrpc2.ParsedRequest, int, *rpcError) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxPost))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return nil, http.StatusRequestEntityTooLarge, errorOf(failure(codexsup.ErrTooLarge.Errorf("a request is at most %d MiB", maxPost>>20)))
	} else if err != nil {
		return nil, http.StatusBadRequest, &rpcError{Code: jrpc2.ParseError, Message: "the request's body did not arrive"}
	}
	// Counted first, since a parsed request takes a hundred times the room of the shortest.
	count := 0
	for range jsonx.Scan(body).Elements() {
		if count++; count > maxBatch {
			return nil, http.StatusRequestEntityTooLarge, errorOf(failure(codexsup.ErrTooLarge.Errorf("a batch has at most %d requests", maxBatch)))
		}
	}
	requests, err := jrpc2.ParseRequests(body)
	switch {
	case err != nil:
		return nil, http.StatusOK, &rpcError{Code: jrpc2.ParseError, Message: "the request is not JSON"}
	case len(requests) == 0:
		return nil, http.StatusOK, &rpcError{Code: jrpc2.InvalidRequest, Message: "the batch is empty"}
	}
	return requests, 0, nil
}

func (c *call) answer(ctx context.Context, request *jrpc2.ParsedRequest) rpcResponse {
	response := rpcResponse{ID: jsonx.Raw(request.ID)}
	if request.Error != nil {
		response.Error = &rpcError{Code: request.Error.Code, Message: request.Error.Message}
		return response
	}
	result, refusal := c.dispatch(ctx, request.Method, jsonx.Raw(request.Params))
	if refusal == nil {
		response.Result = result
	} else if response.Error = errorOf(refusal); methods[request.Method] == nil {
		response.Error.Code = jrpc2.MethodNotFound
	}
	return response
}

func errorOf(refusal *wire.Error) *rpcError {
	e := &rpcError{Code: refusedCode, Message: refusal.Message, Data: refusal.Details.Codexsup}
	if e.Data != nil && e.Data.Code == string(codexsup.ErrInvalidArgument.Code) {
		e.Code = jrpc2.InvalidParams
	}
	return e
}

func (r rpcResponse) encode() []byte {
	r.Version = jrpc2.Version
	if len(r.ID) == 0 {
		r.ID = jsonx.Raw("null")
	}
	data, err := jsonx.MarshalWith(&r, "result", r.Result)
	if err != nil {
		r.Error = errorOf(failure(errReply(err)))
		data, _ = jsonx.Marshal(&r) // what is left is an id that was parsed, and strings
	}
	return data
}

// rpcWriter gives a client that has stopped reading only so long.
type rpcWriter struct {
	w        http.ResponseWriter
	control  *http.ResponseController
	patience time.Duration
}

func (o *rpcWriter) write(parts ...[]byte) {
	_ = o.control.SetWriteDeadline(time.Now().Add(o.patience))
	for _, part := range parts {
		_, _ = o.w.Write(part) // there is nobody left to tell
	}
	_ = o.control.SetWriteDeadline(time.Time{})
}

func (o *rpcWriter) refuse(status int, refusal *rpcError) {
	o.w.WriteHeader(status)
	o.write(rpcResponse{Error: refusal}.encode(), []byte("\n"))
}
