package redact

import (
	"net/url"
	"regexp"
	"strings"
)

const (
	mark       = "[redacted]"
	secretWord = `(?:authorization|password|secret|token|api[-_]?key)`
)

var secretName = regexp.MustCompile(`(?i)` + secretWord)

// rules have cues, in lower case, of which a match holds at least one. Looking
// for those first spares most text the far slower pattern.
var rules = []struct {
	cues        []string
	pattern     *regexp.Regexp
	replacement string
}{
	{[]string{"private key"}, regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$)`), mark},
	{
		[]string{"sk-", "glpat-", "xox", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"},
		regexp.MustCompile(`(\b|\\[nrt])(?:sk-|glpat-|xox[baprs]-|gh[pousr]_|github_pat_)[-\w]{12,}`), "${1}" + mark,
	},
	{[]string{"akia", "asia"}, regexp.MustCompile(`\bA[KS]IA[A-Z0-9]{16}\b`), mark},
	{[]string{"eyj"}, regexp.MustCompile(`\beyJ[-\w]{8,}\.[-\w]{8,}\.[-\w]*`), mark},
	{[]string{"bearer", "basic"}, regexp.MustCompile(`(\bBearer +|(?i:authorization["']?[:=] *["']?(?:basic|bearer)) +)[-\w.~+/]+=*`), "${1}" + mark},
	{[]string{"://"}, regexp.MustCompile(`(://[^\s/:@"']*:)[^\s/@"']+@`), "${1}" + mark + "@"},
	{
		// NAME=value as in a shell or a URL, and a quoted value after any such name.
		[]string{"authorization", "password", "secret", "token", "apikey", "api_key", "api-key"},
		regexp.MustCompile(`(?i)(` + secretWord + `(?:_access)?(?:_key)?)(?:(=)[^\s"'&=]+|(["']? *[:=] *")[^"\n]+|(["']? *[:=] *')[^'\n]+)`), "$1$2$3${4}" + mark,
	},
	{[]string{"rollout-"}, regexp.MustCompile(`[^\s"'=]*rollout-\d{4}-\d\d-\d\dT[-\w]+\.jsonl(?:\.zst)?`), "[rollout]"},
}

// Text returns text without its secrets and rollout paths, and without the
// given Codex homes. A second pass changes nothing.
func Text(text string, homes ...string) string {
	return showHomes(applyRules(hideHomes(text, homes...)))
}

var endpoint = regexp.MustCompile(`\b(https?|wss?|unix)://[^\s"')]+`)

// publicPage matches the pages to which Codex sends a person for help or for more
// allowance. One with a query could name an account, and does not match.
var publicPage = regexp.MustCompile(`^https://((developers\.|help\.|platform\.)?openai\.com|github\.com/openai|chatgpt\.com/(codex|explore|settings))(/[-\w/.#]*)?[.,;:]?$`)

// Failure is [Text] for Codex's account of a failure, which also names the
// servers that it uses.
func Failure(text, home string) string {
	return showHomes(endpoint.ReplaceAllStringFunc(applyRules(hideHomes(text, home)), func(address string) string {
		if publicPage.MatchString(address) {
			return address
		}
		return "[endpoint]"
	}))
}

// hiddenHome has no space or quote. A home may, and the patterns for paths and
// addresses would end there and leave the rest.
const hiddenHome = "[Codex\x00home]"

func hideHomes(text string, homes ...string) string {
	for _, home := range homes {
		if home != "" {
			text = hideHome(text, home)
		}
	}
	return text
}

// nameGoesOn matches what makes a folder's name another, as "sup" does to ".codex".
var nameGoesOn = regexp.MustCompile(`^[-\w]`)

func hideHome(text, home string) string {
	if !strings.Contains(text, home) {
		return text
	}
	pieces := strings.Split(text, home)
	for i, after := range pieces[1:] {
		if nameGoesOn.MatchString(after) && !strings.ContainsAny(home[len(home)-1:], `/\`) {
			pieces[i+1] = home + after
		} else {
			pieces[i+1] = hiddenHome + after
		}
	}
	return strings.Join(pieces, "")
}

func showHomes(text string) string { return strings.ReplaceAll(text, hiddenHome, "[Codex home]") }

func applyRules(text string) string {
	lower := strings.ToLower(text)
	for _, rule := range rules {
		for _, cue := range rule.cues {
			if strings.Contains(lower, cue) {
				text = rule.pattern.ReplaceAllString(text, rule.replacement)
				break
			}
		}
	}
	return text
}

// Member is [Text] for the value of a JSON member, whose name may mark all of it as secret.
func Member(name, text string, homes ...string) string {
	if text != "" && secretName.MatchString(name) {
		return mark
	}
	return Text(text, homes...)
}

// URL returns an endpoint's address without its credentials, query or socket path.
func URL(address string) string {
	if strings.HasPrefix(address, "unix://") {
		return "unix://"
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return mark
	}
	bare := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
	if u.RawQuery != "" {
		bare.RawQuery = mark
	}
	return bare.String()
}
