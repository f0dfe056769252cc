package check

func init() {
	plantedBugs = append(plantedBugs,
		plantedBug{LeavingStopsNothing, "a shutdown stops a turn that its node would keep", "owned", "serve.go",
			"o.turn.recorded && o.chat.Detached", "$0 && !BUG"},
		plantedBug{AnswersAsShown, "a steer declines what the turn waits for", "running", "serve.go",
			"return o.steer(r)", "if BUG { return o.reply() }; $0"},
	)
}
