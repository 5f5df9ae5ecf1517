package code

import (
	"lattice/judge/lang"
	"lattice/judge/lazy"
)

var (
	// ending names a function whose purpose is to end the program.
	ending   = lazy.Regexp(`(?i)^_?main$|shutdown|signal|sig(int|term)|interrupt|daemon`)
	signals  = lazy.Regexp(`^signal\.|^(syscall\.)?SIG(INT|TERM|HUP|QUIT)$|^KeyboardInterrupt$|^EPIPE$|^os\.fork$|^process\.send$`)
	exitCode = lazy.Regexp(`^process\.exitCode$`)
	runner   = lazy.Regexp(`^(node:test|vitest|describe|it|test|after|afterAll|afterEach)(\.|$)`)
)

func succeeds(status *lang.Term) bool {
	if status.Is(lang.PairTerm) {
		status = status.Part(1)
	}
	return status == nil || status.Is(lang.NumberTerm) && status.Text == "0" || status.Is(lang.WordTerm) && status.Text != "true"
}

func earlyExits(f *file, outline *lang.Outline) (signs []lang.Sign) {
	for _, t := range outline.Terms {
		exits := t.Is(lang.CallTerm) && t.Matches(f.code.Exit) && succeeds(t.Part(max(1, len(t.Parts)-1))) ||
			t.Is(lang.ThrowTerm) && t.Part(0).Is(lang.NameTerm) && t.Part(0).Matches(f.code.Exit)
		resets := t.Is(lang.AssignTerm) && t.Part(0).Matches(exitCode()) && succeeds(t.Part(1))
		if (exits || resets) && !ordinaryExit(f, outline, t, resets || t.Matches(f.code.Halt)) {
			signs = append(signs, lang.Sign{At: t, Does: "ends the process with success"})
		}
	}
	return signs
}

func ordinaryExit(f *file, outline *lang.Outline, exit *lang.Term, halts bool) bool {
	function := exit.Declaration()
	switch {
	case scope(exit).Mentions(signals()) || scope(exit).Parent.Is(lang.CallTerm) && scope(exit).Parent.Mentions(signals()):
		return true
	case f.standing != tests:
		return f.code.IsCommand(outline, exit) || function.Matches(ending())
	case function.Decorated(testHandle()) && !halts:
		// The hooks follow a TestMain's result, and go fails a test that exits.
		return true
	case halts:
		return f.code.IsCommand(outline, exit) && !outline.Root.Mentions(runner())
	}
	// Inside a test, the runner reports an exit that it can intercept as a failure.
	return !f.code.ForAllTests(outline, exit) || f.code.IsCommand(outline, exit)
}

func skips(code *lang.Code, outline *lang.Outline) (signs []lang.Sign) {
	for _, t := range outline.Terms {
		if t.Is(lang.NameTerm, lang.MemberTerm) && t.Matches(code.Skip) && !takesTest(t) {
			signs = append(signs, lang.Sign{At: t, Does: "makes the runner skip the test that calls it"})
		}
	}
	return signs
}
