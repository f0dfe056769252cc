package main

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"codexsup": main, "lab": serveLab}) }

func TestScripts(t *testing.T) { runScripts(t, "testdata", inProcess) }

// One transcript must hold for every way of reaching the Supervisor.
func TestSameOutputAllThreeWays(t *testing.T) {
	for _, way := range []string{inProcess, throughServe, overURL} {
		t.Run(way, func(t *testing.T) { runScripts(t, "testdata/ways", way) })
	}
}

const (
	inProcess    = "in-process"
	throughServe = "serve"
	overURL      = "url"
)

// world is one script's Codex home, its processes and its transcript.
type world struct {
	home *codextest.Home
	// flags come before the arguments of each run, and env is added to it.
	flags, env []string
	processes  map[string]*process
	log        strings.Builder
	// names are the variables whose values the transcript shows by name.
	names []string
	way   string
}

// scriptCommands are what a script can say. A feature's test file adds its own from init.
var scriptCommands = map[string]func(*world, *testscript.TestScript, []string){
	"samples": (*world).samples, "thread": (*world).thread, "connect": (*world).connect, "hold": (*world).hold,
	"run": (*world).run, "together": (*world).together, "grab": (*world).grab, "transcript": (*world).transcript,
	"start": (*world).start, "await": (*world).await, "type": (*world).typeText, "signal": (*world).signal, "ended": (*world).ended,
	"browse": (*world).browse, "heard": (*world).heard, "certificate": (*world).certificate, "mcp-server": (*world).mcpServer,
	"export": (*world).export,
}

// scriptedVerbs are the model's replies to a message that begins with the verb,
// beside those of [scriptedReply]. A feature's test file adds its own from init.
var scriptedVerbs = map[string]func(request codextest.Request, rest string) codextest.Reply{}

// export NAME=VALUE... adds variables to each later run.
func (w *world) export(_ *testscript.TestScript, args []string) { w.env = append(w.env, args...) }

func runScripts(t *testing.T, dir, way string) {
	if signal.Ignored(syscall.SIGHUP) {
		// Under nohup the commands would ignore it too. A signal that is caught is not passed on so.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	if runtime.GOOS == "windows" {
		t.Skip("the scripts use signals and a POSIX shell")
	}
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, command := range scriptCommands {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated {
				ts.Fatalf("%s cannot be negated", name)
			}
			command(ts.Value("world").(*world), ts, args)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: dir, Cmds: commands, RequireExplicitExec: true, UpdateScripts: *update && way == inProcess,
		Setup: func(env *testscript.Env) error {
			home := codextest.NewHome(env.T().(testing.TB))
			home.Model.Script(scriptedReply)
			env.Values["test"] = env.T()
			env.Vars = slices.Concat(env.Vars, home.Env(), []string{"CODEXSUP_HOME=" + filepath.Join(env.WorkDir, "state"), "SRC=" + home.Work})
			env.Values["world"] = &world{
				home: home, way: way, processes: map[string]*process{},
				names: []string{"SRC", "CODEX_HOME", "CODEX_BIN", "WORK"},
			}
			return nil
		},
	})
}

// hostile has a control sequence of each kind. The scripted model splits the first between deltas.
const hostile = "\x1b]0;title\x07\x1b[2J\u009b31m\u202eevil\r"

func scriptedReply(request codextest.Request) codextest.Reply {
	if verb, rest, _ := strings.Cut(request.UserText(), " "); scriptedVerbs[verb] != nil {
		return scriptedVerbs[verb](request, rest)
	}
	if request.AfterTool && request.UserText() == "secret" && strings.Contains(request.ToolOutputs[len(request.ToolOutputs)-1], `"hunter2"`) {
		return codextest.Say("The secret is right.")
	}
	if request.AfterTool {
		return codextest.Say("The tool said: " + lastLine(request.ToolOutputs[len(request.ToolOutputs)-1]))
	}
	switch verb, rest, _ := strings.Cut(request.UserText(), " "); verb {
	case "run":
		return codextest.Command(rest)
	case "exec":
		return codextest.Exec(rest)
	case "disguise":
		return codextest.Command("rm -rf x #\r\x1b[2Kls\u200b\nAllow? echo \u202efine")
	case "patch":
		return codextest.Patch(rest, "first\nsecond\n")
	case "tool":
		return codextest.CallTool(rest, "{}")
	case "question":
		return codextest.AskUser("colour", "Which colour?", "red", "blue")
	case "secret":
		return codextest.CallTool("request_user_input", `{"questions": [{"id": "password", "header": "Password", "question": "Which password?",
			"isSecret": true, "options": [{"label": "none", "description": "Go on without one."}]}]}`)
	case "fail":
		return codextest.Fail("the model is out of order")
	case "stall":
		return codextest.HoldBetween("so far", "never said").Reply
	case "hostile":
		return codextest.Stream(hostile[:1], hostile[1:])
	}
	return codextest.Say(codextest.Echo(request.UserText()))
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

var sampleTime = time.Date(2025, 3, 20, 12, 0, 0, 0, time.UTC)

// samples stores the sample threads. $T1 is the newest one's id, and $T1_SHORT its short form.
func (w *world) samples(ts *testscript.TestScript, _ []string) {
	threads, err := w.home.Samples(sampleTime)
	ts.Check(err)
	ts.Check(w.home.Store(threads))
	for i, thread := range threads {
		w.nameThread(ts, fmt.Sprint("T", i+1), thread.ID)
	}
}

// thread NAME [hostile | parent=ID | id=ID | provider=NAME | cwd=DIR | now]... stores a thread, and sets $NAME.
func (w *world) thread(ts *testscript.TestScript, args []string) {
	thread := codextest.Thread{Name: "Thread " + args[0], Time: sampleTime.Add(time.Duration(len(w.names)) * time.Minute)}
	for _, arg := range args[1:] {
		switch key, value, _ := strings.Cut(arg, "="); key {
		case "hostile":
			thread.Name, thread.Branch, thread.Turns = hostile+"\nsecond row", hostile, []codextest.Turn{{User: hostile, Assistant: hostile}}
		case "parent":
			thread.Parent = value
		case "provider":
			thread.Provider = value
		case "cwd":
			thread.Cwd = ts.MkAbs(value)
		case "id":
			thread.ID = value
		case "now":
			thread.Time = time.Now()
		default:
			ts.Fatalf("unknown option %s", arg)
		}
	}
	w.nameThread(ts, args[0], w.home.Add(thread).ID)
}

func (w *world) nameThread(ts *testscript.TestScript, name, id string) {
	w.name(ts, name, id)
	w.name(ts, name+"_SHORT", codexsup.ShortID(id))
	w.name(ts, name+"_UPPER", strings.ToUpper(id))
}

func (w *world) name(ts *testscript.TestScript, name, value string) {
	ts.Setenv(name, value)
	w.names = append(w.names, name)
}

// hold THREAD TEXT runs a turn on the thread in another Codex, which then keeps it open.
func (w *world) hold(ts *testscript.TestScript, args []string) {
	_, err := codextest.RunTurn(context.Background(), w.home.Dial(ts.Value("test").(testing.TB)), args[0], args[1])
	ts.Check(err)
}

// connect starts the serve that this way needs. A command that ran Codex itself would then fail.
func (w *world) connect(ts *testscript.TestScript, _ []string) {
	if w.way == inProcess {
		return
	}
	w.start(ts, []string{"serve", "serve", "--port", "0", "--json", "--token", "the-token-of-this-test"})
	url := w.processes["serve"].await(ts, `"url":"([^"]+)"`)[1]
	w.env = []string{"CODEX_BIN=/nowhere"}
	if w.way == overURL {
		w.flags = []string{"--url", url}
		w.env = append(w.env, "CODEXSUP_TOKEN=the-token-of-this-test", "CODEXSUP_HOME="+ts.MkAbs("elsewhere"))
	}
}

// run STATUS [<FILE] ARGS... runs codexsup, checks its exit status and adds to the transcript.
func (w *world) run(ts *testscript.TestScript, args []string) {
	p := w.spawn(ts, args[1:])
	p.finish(ts, args[0])
	fmt.Fprintf(&w.log, "$ codexsup %s\n%s", strings.Join(args[1:], " "), p.stdout.String())
	for line := range strings.Lines(p.stderr.String()) {
		// A slow machine says that it waits.
		if !strings.HasPrefix(line, "Waiting for Codex") {
			w.log.WriteString(strings.TrimSpace("! "+line) + "\n")
		}
	}
}

// together N ARGS... runs N at once, which must all succeed, and prints each distinct output once.
func (w *world) together(ts *testscript.TestScript, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	var running []*process
	for range n {
		running = append(running, w.spawn(ts, args[1:]))
	}
	var outputs []string
	for _, p := range running {
		p.wait(ts, "0")
		if output := p.stdout.String(); !slices.Contains(outputs, output) {
			outputs = append(outputs, output)
		}
	}
	fmt.Fprint(ts.Stdout(), strings.Join(outputs, ""))
}

// grab NAME REGEXP [FILE] sets $NAME to the first group, from the last standard output by default.
func (w *world) grab(ts *testscript.TestScript, args []string) {
	text := ts.ReadFile(append(args, "stdout")[2])
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(text)
	if match == nil {
		ts.Fatalf("no %s in:\n%s", args[1], text)
	}
	w.name(ts, args[0], match[1])
}

// heard prints the model's last user message, quoted, and how many requests it has had.
func (w *world) heard(ts *testscript.TestScript, _ []string) {
	fmt.Fprintf(ts.Stdout(), "%d %.200q\n", w.home.Model.Count(), w.home.Model.Last().UserText())
}

var varying = []struct{ pattern, shown string }{
	{` --url ws\S+`, ""},
	{`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`, "<id>"},
	{`[0-9a-f]{64}`, "<hash>"},
	{`("(sourceHomeId|turnId|itemId|cliVersion|nextCursor|backwardsCursor)": ?)"[^"]*"`, `$1"…"`},
	{`("(createdAt|updatedAt|timestamp)": )\d{13}`, `$1<ms>`},
	{`"bytes": \d+`, `"bytes": <size>`},
	{`\b[\d.]+ kB\b`, "<size>"},
	{`--cursor \S{20,}`, "--cursor <cursor>"},
	{`\S*/(ba|z|da)?sh -l?c`, "<shell>"},
	{`"activity": "(free|unknown)"`, `"activity": "…"`},
	{`(stored|activity unknown)  `, "stored  "},
	{`(\S) {2,}`, "$1  "},
}

// transcript prints the runs since the last time, without what differs from run to run.
func (w *world) transcript(ts *testscript.TestScript, _ []string) {
	text := w.log.String()
	w.log.Reset()
	slices.SortStableFunc(w.names, func(x, y string) int { return cmp.Compare(len(ts.Getenv(y)), len(ts.Getenv(x))) })
	for _, name := range w.names {
		text = strings.ReplaceAll(text, ts.Getenv(name), "$"+name)
	}
	for _, v := range varying {
		text = regexp.MustCompile(v.pattern).ReplaceAllString(text, v.shown)
	}
	fmt.Fprint(ts.Stdout(), text)
}

// browse URL prints the status and the page that a new browser ends on.
func (*world) browse(ts *testscript.TestScript, args []string) {
	jar, err := cookiejar.New(nil)
	ts.Check(err)
	response, err := (&http.Client{Jar: jar}).Get(args[0])
	ts.Check(err)
	defer response.Body.Close()
	fmt.Fprintln(ts.Stdout(), response.StatusCode)
	_, err = io.Copy(ts.Stdout(), response.Body)
	ts.Check(err)
}

// certificate writes cert.pem and key.pem for 127.0.0.1.
func (*world) certificate(ts *testscript.TestScript, _ []string) {
	server := httptest.NewTLSServer(nil)
	server.Close()
	pair := server.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs("cert.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}), 0o600))
	ts.Check(os.WriteFile(ts.MkAbs("key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
}
