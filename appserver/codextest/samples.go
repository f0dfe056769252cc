package codextest

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// AddSamples adds the threads of [Home.Samples].
func (h *Home) AddSamples() []Thread {
	threads, err := h.Samples(time.Now())
	h.must(err)
	return h.addAll(threads)
}

// Samples returns a dozen believable threads from the two weeks before now,
// newest first, for [Home.Store]. It makes their project folders under Work.
func (h *Home) Samples(now time.Time) ([]Thread, error) {
	threads := sampleThreads()
	for i := range threads {
		thread := &threads[i]
		thread.Time = now.Add(-time.Duration(4+14*i*i*i) * time.Minute).Truncate(time.Second)
		thread.Cwd = filepath.Join(h.Work, thread.Cwd)
		if err := os.MkdirAll(thread.Cwd, 0o700); err != nil {
			return nil, err
		}
	}
	return threads, nil
}

// markdown lets a raw string hold backticks, written as ´.
func markdown(text string) string { return strings.ReplaceAll(text, "´", "`") }

func sampleThreads() []Thread {
	return []Thread{
		{Name: "Fix double charge on billing retries", Cwd: "billing", Branch: "fix/retry-charge", Turns: []Turn{
			{
				User:       "Some customers are charged twice when the payment provider times out. Find out why.",
				Reasoning:  "A timeout does not mean that the charge failed. I should check what a retry sends.",
				ToolOutput: "--- FAIL: TestRetryChargesOnce (0.02s)\n    charge_test.go:41: got 2 charges, want 1\nFAIL",
				Assistant: markdown(`Each retry makes a **new idempotency key**, so the provider sees a second charge.

1. ´Charge´ times out after the provider has taken the money.
2. ´retry.Do´ calls it again.
3. ´newKey()´ runs inside the loop.`),
			},
			{User: "Fix it and keep that test.", ToolOutput: "ok  \tbilling/charge\t0.184s", Assistant: markdown(`The key now comes from the invoice, so every attempt shares it:

´´´go
key := "invoice-" + invoice.ID
return retry.Do(ctx, func() error {
	return provider.Charge(ctx, key, invoice.Total)
})
´´´

´TestRetryChargesOnce´ passes.`)},
		}},
		{Name: "Speed up the order search", Cwd: "storefront", Branch: "perf/order-search", Source: "vscode", Turns: []Turn{
			{User: "Order search takes four seconds for large shops. What is slow?", Assistant: markdown(`The query sorts every order of the shop. This index lets it stop after one page:

´´´sql
CREATE INDEX CONCURRENTLY orders_by_shop ON orders (shop_id, created_at DESC);
´´´

| Plan | Rows read | Sort |
| --- | ---: | --- |
| Today | 1,204,311 | on disk |
| With the index | 50 | none |`)},
			{User: "Is it safe to add during the day?", Assistant: markdown("Yes. ´CONCURRENTLY´ does not block writes, but it cannot run in a transaction, so give it a migration of its own.")},
		}},
		{Name: "Add a dark theme", Cwd: "storefront", Branch: "feature/dark-theme", Source: "vscode", Turns: []Turn{
			{User: "Add a dark theme that follows the system setting.", Assistant: markdown(`All colours are now variables with two values:

´´´css
:root {
  color-scheme: light dark;
  --page: light-dark(#fff, #16181d);
  --text: light-dark(#1b1d22, #e6e8ee);
}
´´´`)},
			{User: "Now the charts too.", Status: Interrupted},
		}},
		{Name: "Why is the upload test flaky?", Cwd: "media-api", Branch: "main", Turns: []Turn{{
			User:      "test_upload_thumbnail fails about once in twenty runs.",
			Reasoning: "The test sleeps for a fixed time while a worker makes the thumbnail.",
			Assistant: markdown("It sleeps for 200 ms and hopes that the worker is done. Wait for the job instead:\n\n´´´python\njob = client.upload(photo)\njob.wait(timeout=30)\nassert job.thumbnail.exists()\n´´´"),
		}}},
		{Cwd: "infra", Branch: "main", Turns: []Turn{
			{User: "Which folders take the most space here?", Assistant: markdown("´.terraform/´ holds 1.8 GB of old providers. It is safe to delete; ´terraform init´ fetches what is needed.")},
		}},
		{Name: "Release notes for 2.4", Cwd: "storefront", Branch: "release/2.4", Source: "chatgpt", Turns: []Turn{
			{User: "Draft release notes from the commits since 2.3.", Assistant: "## 2.4\n\n### New\n\n- Export orders as CSV\n- Save a cart for later\n\n### Fixed\n\n- Coupons no longer apply twice\n\n> Run the migrations before you deploy."},
		}},
		{Name: "請求書PDFの文字化けを直す", Cwd: "billing", Branch: "fix/pdf-fonts", Turns: []Turn{
			{User: "請求書のPDFで日本語が四角になります。", Assistant: "PDFに日本語フォントが埋め込まれていませんでした。**Noto Sans JP** を埋め込むように変更しました。"},
		}},
		{Name: "Review the webhook signature check", Cwd: "billing", Branch: "feature/webhooks", Provider: OtherProvider, Turns: []Turn{
			{User: "Review the signature check before I merge.", Assistant: markdown("Two things to change:\n\n- Compare with ´hmac.Equal´, which takes constant time.\n- Refuse old timestamps, or a captured request can be replayed.\n\n´´´diff\n-if got == want {\n+if hmac.Equal(got, want) && time.Since(sent) < 5*time.Minute {\n´´´")},
		}},
		{Name: "Shrink the container image", Cwd: "media-api", Branch: "build/slim-image", Turns: []Turn{
			{User: "Our image is 1.4 GB. Make it smaller.", ToolOutput: "media-api   latest   212MB", Assistant: markdown("A second stage leaves the compilers behind:\n\n´´´dockerfile\nFROM python:3.13-slim\nCOPY --from=build /venv /venv\n´´´\n\nThe image is now 212 MB.")},
		}},
		{Name: "Umsatzsteuer für Österreich prüfen", Cwd: "billing", Branch: "main", Source: "vscode", Turns: []Turn{
			{User: "Warum weicht die Summe um einen Cent ab?", Assistant: "Die Steuer wird je Position gerundet, im Bericht aber erst am Ende. Jetzt runden beide je Position."},
		}},
		{Name: "Plan the database upgrade", Cwd: "infra", Branch: "plan/postgres", Source: "atlas", Turns: []Turn{
			{User: "Plan a Postgres upgrade with under a minute of downtime.", Assistant: "1. Start a logical replica on the new version.\n2. Compare row counts once it has caught up.\n3. Pause the pooler and copy the sequences.\n4. Point the pooler at the replica."},
			{User: "Write the script for step 3.", Status: Unfinished},
		}},
		{Name: "Explain the rate limiter", Cwd: "media-api", Branch: "main", Turns: []Turn{
			{User: "How does our rate limiter work?", Assistant: markdown("It is a *token bucket* for each API key. A bucket holds 60 tokens and gains one a second; an empty one answers ´429´ with ´Retry-After´.")},
		}},
	}
}
