package check

func init() {
	plantedBugs = append(plantedBugs,
		plantedBug{JoinsOnlyWhatRuns, "a thread that runs no turn is joined", daemonScene, "join.go",
			`case r.Turn == "", o.Turn != "" && o.Turn != r.Turn:`,
			`case BUG && r.Turn == "": return o.write(Effect{Kind: Rejoin, Thread: o.Thread}, (*Op).finish); $0`},
		plantedBug{AnswersAsShown, "leaving declines the request", daemonScene, "join.go",
			"func (o *Op) listened(r Result) Effect {", "$0 if BUG { return o.write(Effect{Kind: ReplyJoined}, (*Op).finish) }"},
		plantedBug{OneAnswerWins, "two answers go out side by side", daemonScene, "join.go",
			"case o.Verb != Answer:", "case o.Verb != Answer, BUG:"},
		plantedBug{OneAnswerWins, "an answer that left no sign is confirmed", daemonScene, "join.go",
			"o.verdict.Unconfirmed = r.Blind", "$0 && !BUG"},
	)
}
