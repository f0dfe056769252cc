package turns_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// schema is the part of JSON Schema from which a sample can be made.
type schema struct {
	Ref                 string `json:"$ref"`
	Type                any
	Enum                []any
	Properties          map[string]*schema
	Items               *schema
	OneOf, AnyOf, AllOf []*schema
	Definitions         map[string]*schema
}

func (s *schema) UnmarshalJSON(data []byte) error {
	if string(data) == "true" {
		return nil
	}
	type plain schema
	return json.Unmarshal(data, (*plain)(s))
}

// object is any of the shapes in Codex's schema.
type object = map[string]any

// choices returns a value for each form that s allows, with every member present.
func (s *schema) choices(root *schema, depth int) (values []any) {
	if s.Ref != "" {
		return root.Definitions[strings.TrimPrefix(s.Ref, "#/definitions/")].choices(root, depth)
	}
	own := object{}
	for name, member := range s.Properties {
		if depth < 6 {
			own[name] = member.choices(root, depth+1)[0]
		}
	}
	for _, form := range slices.Concat(s.OneOf, s.AnyOf, s.AllOf) {
		for _, value := range form.choices(root, depth) {
			if members, ok := value.(object); ok {
				maps.Copy(members, own)
			}
			values = append(values, value)
		}
	}
	switch kind := fmt.Sprint(s.Type); {
	case values != nil:
		return values
	case s.Enum != nil:
		return s.Enum
	case s.Items != nil:
		return []any{s.Items.choices(root, depth+1)[:1]}
	case strings.Contains(kind, "string"):
		return []any{"text"}
	case strings.Contains(kind, "integer"), strings.Contains(kind, "number"):
		return []any{1}
	case strings.Contains(kind, "boolean"):
		return []any{true}
	case s.Properties == nil:
		return []any{object{"any": 1}}
	}
	return []any{own}
}

// messages gives the forms of each method's params.
func (s *schema) messages() map[string][]any {
	all := map[string][]any{}
	for _, message := range s.OneOf {
		all[message.Properties["method"].Enum[0].(string)] = message.Properties["params"].choices(s, 0)
	}
	return all
}

// telling has the values that make a member say something, where the schema's first choice does not.
var telling = map[string]object{
	"mcpServer/startupStatus/updated":       {"status": "failed"},
	"item/commandExecution/requestApproval": {"kind": "writeStdin"},
	"mcpServer/elicitation/request":         {"_meta": object{"tool_params": object{"n": 1}}},
}

func sample(method string, params any) object {
	members, _ := params.(object)
	for name, value := range telling[method] {
		if members[name] != nil {
			members[name] = value
		}
	}
	return members
}

// account fails unless a name is either handled or listed.
func account(t *testing.T, what, name string, handled bool, ignored map[string][]string) {
	t.Helper()
	listed := slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(ignored))...), func(entry string) bool {
		return entry == name || strings.HasSuffix(entry, "/") && strings.HasPrefix(name, entry)
	})
	if !handled && !listed {
		t.Errorf("nothing handles %s %s; handle it, or list it with the reason", what, name)
	}
}

func TestAllThatCodexCanSendIsHandledOrListed(t *testing.T) {
	var notifications, requests *schema
	printed := codextest.NewHome(t).Schema("ServerNotification", "ServerRequest")
	expect.OK(t, json.Unmarshal(printed[0], &notifications))
	expect.OK(t, json.Unmarshal(printed[1], &requests))
	receive := receiver(t)

	t.Run("notifications", func(t *testing.T) {
		named := namedByTheSDK(t)
		for method, forms := range notifications.messages() {
			event := receive(object{"method": method, "params": sample(method, forms[0])})
			_, told := turns.Translate(event)
			acted := named[method] || event.Status != nil || event.Item != nil
			account(t, "the notification", method, told || acted, ignoredNotifications)
		}
	})

	t.Run("requests", func(t *testing.T) {
		for method, forms := range requests.messages() {
			understood := func(params object) (appserver.RequestKind, string) {
				native := receive(object{"id": 1, "method": method, "params": params}).Request
				request, _ := turns.RequestOf(native)
				return native.Kind, string(expect.Must(json.Marshal([]any{request, native.ThreadID, native.TurnID}))(t))
			}
			used := map[string]bool{}
			for _, form := range forms {
				params := sample(method, form)
				kind, whole := understood(params)
				account(t, "the request", method, kind != appserver.RequestUnknown, ignoredRequests)
				for name := range params {
					less := maps.Clone(params)
					delete(less, name)
					_, without := understood(less)
					used[name] = used[name] || without != whole || kind == appserver.RequestUnknown
				}
			}
			for name, handled := range used {
				account(t, "in "+method+" the member", name, handled, ignoredMembers)
			}
		}
	})

	t.Run("items", func(t *testing.T) {
		for _, form := range notifications.Definitions["ThreadItem"].choices(notifications, 0) {
			entry := api.Describe(*receive(object{"method": appserver.EventItemCompleted, "params": object{"item": form}}).Item)
			account(t, "the item", entry.Type, entry.Title != "" || entry.Text != "", nil)
		}
	})
}

// receiver returns a function that gives a message as a connection's subscriber gets it.
func receiver(t *testing.T) func(object) appserver.Event {
	ours, theirs := net.Pipe()
	go func() {
		lines := bufio.NewReader(theirs)
		_, _ = lines.ReadString('\n')
		_, _ = io.WriteString(theirs, `{"id":1,"result":{"userAgent":"codexsup/0.177.4"}}`+"\n")
		_, _ = io.Copy(io.Discard, lines)
	}()
	conn := codextest.Dial(t, appserver.Options{Connect: func(context.Context) (io.ReadWriteCloser, error) { return ours, nil }})
	events := conn.Subscribe("")
	return func(message object) appserver.Event {
		expect.OK(t, json.NewEncoder(theirs).Encode(message))
		return expect.Must(events.Next(t.Context()))(t)
	}
}

// namedByTheSDK returns the methods that the code which drives and watches threads acts on by name.
func namedByTheSDK(t *testing.T) map[string]bool {
	var source strings.Builder
	internal := os.DirFS("..")
	for _, name := range expect.Must(fs.Glob(internal, "*/*.go"))(t) {
		if !strings.HasSuffix(name, "_test.go") {
			source.Write(expect.Must(fs.ReadFile(internal, name))(t))
		}
	}
	named := map[string]bool{}
	for _, literal := range regexp.MustCompile(`Method == "(.+?)"`).FindAllStringSubmatch(source.String(), -1) {
		named[literal[1]] = true
	}
	constants := string(expect.Must(os.ReadFile("../../../appserver/event.go"))(t))
	for _, constant := range regexp.MustCompile(`(Event\w+) += "(.+)"`).FindAllStringSubmatch(constants, -1) {
		named[constant[2]] = named[constant[2]] || regexp.MustCompile(`appserver\.`+constant[1]+`\b`).MatchString(source.String())
	}
	return named
}
