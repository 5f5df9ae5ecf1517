package names_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/lang/names"
)

func TestWords(t *testing.T) {
	for name, want := range map[string]string{
		"": "", "_1": "", "errCode": "err code", "ERR_NO_CART": "err no cart", "APIError2": "api error", "newHTTPException": "new http exception",
		"aB": "a b", "AError": "a error", "src/é/errors.ts": "src errors ts", "TERROR": "terror",
	} {
		assert.Equal(t, want, strings.Join(names.Words(name), " "), name)
		assert.Equal(t, strings.Contains(" "+want+" ", " error "), names.HasWord(name, "fault error"), name)
	}
}
