package webhook

import (
	"bytes"
	"io"
	"net/http"

	"github.com/google/go-github/v62/github"
)

// NewRotatingHandler is NewHandler that also takes deliveries signed with an old
// secret, if there is one. GitHub holds one secret, so changing it on both sides
// would otherwise lose what comes in between.
func NewRotatingHandler(secret, old string, queue Queue) (http.Handler, error) {
	current, err := NewHandler(secret, queue)
	if err != nil || old == "" {
		return current, err
	}
	previous, err := NewHandler(old, queue)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if err != nil {
			refuse(w, r, err)
			return
		}
		handler := current
		if github.ValidateSignature(r.Header.Get(github.SHA256SignatureHeader), body, []byte(old)) == nil {
			handler = previous
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		handler.ServeHTTP(w, r)
	}), err
}
