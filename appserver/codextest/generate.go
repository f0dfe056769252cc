package codextest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

var (
	actions  = []string{"Fix", "Speed up", "Document", "Refactor", "Test", "Review", "Migrate", "Debug"}
	subjects = []string{
		"billing retries", "the login form", "search ranking", "CSV export", "the Webhook queue", "image uploads",
		"die Größenprüfung", "la página de pagos", "поиск заказов", "請求書の出力", "用户登录", "صفحة الدفع", "the 🚀 launch banner",
	}
	branches  = []string{"", "main", "main", "release", "fix/retries", "feature/search"}
	sources   = []string{"cli", "cli", "cli", "vscode", "vscode", "atlas", "chatgpt"}
	providers = []string{DefaultProvider, DefaultProvider, OtherProvider}
)

// Generate adds the threads of [Varied].
func (h *Home) Generate(seed uint64, n int) []Thread { return h.addAll(Varied(seed, n)) }

// Varied returns n threads, oldest first, that all belong in the default
// catalog. Titles are in several scripts or absent, some times are tied, and
// a few threads are long. One seed always gives the same ids, titles and text.
func Varied(seed uint64, n int) []Thread {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices []string) string { return choices[random.IntN(len(choices))] }
	threads := make([]Thread, n)
	at := epoch.AddDate(-1, 0, 0)
	for i := range threads {
		if random.IntN(4) > 0 {
			at = at.Add(time.Duration(1+random.IntN(900)) * time.Second)
		}
		task := pick(actions) + " " + pick(subjects)
		thread := Thread{ID: newID(at, random.Uint64()), Time: at, Source: pick(sources), Provider: pick(providers), Branch: pick(branches)}
		if random.IntN(5) > 0 {
			thread.Name = fmt.Sprintf("%s #%d", task, i+1)
		}
		turns := 1 + random.IntN(3)
		if random.IntN(50) == 0 {
			turns += random.IntN(40)
		}
		for step := range turns {
			thread.Turns = append(thread.Turns, Turn{
				User:      fmt.Sprintf("%s, step %d.", task, step+1),
				Assistant: "Done." + strings.Repeat(" I also checked "+pick(subjects)+".", random.IntN(6)),
			})
		}
		threads[i] = thread
	}
	return threads
}
