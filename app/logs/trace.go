package logs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"github.com/rs/zerolog"

	"lattice/webhook"
)

// trace says what a job follows from. It travels in the job's metadata.
type trace struct {
	Delivery     string `json:"delivery,omitempty"`
	RepositoryID int64  `json:"repository_id,omitempty"`
	Repository   string `json:"repository,omitempty"`
	Pull         int    `json:"pull,omitempty"`
	Run          string `json:"run,omitempty"`
}

type traceKey struct{}

// narrowed adds what a job's own arguments say. The ids of one repository or pull
// request do not pass to the jobs of another.
func (t trace) narrowed(args []byte) trace {
	var says struct {
		Delivery, Run string
		Repository    json.RawMessage
		Number        int
		Pull, Request struct{ Number int }
	}
	// A field of another type than these is only no id.
	_ = json.Unmarshal(args, &says)
	var repository webhook.Repository
	if json.Unmarshal(says.Repository, &repository.ID) != nil {
		_ = json.Unmarshal(says.Repository, &repository)
	}
	if repository.ID != t.RepositoryID {
		t = trace{Delivery: t.Delivery, RepositoryID: repository.ID}
	}
	if repository.Name != "" {
		t.Repository = repository.Owner + "/" + repository.Name
	}
	if pull := cmp.Or(says.Number, says.Pull.Number, says.Request.Number); pull != t.Pull {
		t.Pull, t.Run = pull, ""
	}
	t.Delivery, t.Run = cmp.Or(says.Delivery, t.Delivery), cmp.Or(says.Run, t.Run)
	return t
}

func (t trace) addTo(fields zerolog.Context) zerolog.Context {
	for _, id := range [][2]string{{"delivery", t.Delivery}, {"repository", t.Repository}, {"run", t.Run}} {
		if id[1] != "" {
			fields = fields.Str(id[0], id[1])
		}
	}
	if t.RepositoryID != 0 {
		fields = fields.Int64("repository_id", t.RepositoryID)
	}
	if t.Pull != 0 {
		fields = fields.Int("pull", t.Pull)
	}
	return fields
}

// Tracer is River middleware. It gives each job's context a logger with the ids
// of its delivery, repository, pull request and run, and hands those down to the
// jobs that it queues.
type Tracer struct {
	river.MiddlewareDefaults
	Log zerolog.Logger
}

const metadataKey = "trace"

// InsertMany implements rivertype.JobInsertMiddleware.
func (*Tracer) InsertMany(
	ctx context.Context, jobs []*rivertype.JobInsertParams, insert func(context.Context) ([]*rivertype.JobInsertResult, error),
) ([]*rivertype.JobInsertResult, error) {
	cause, traced := ctx.Value(traceKey{}).(trace)
	if !traced {
		return insert(ctx)
	}
	for _, job := range jobs {
		metadata := map[string]json.RawMessage{}
		err := json.Unmarshal(job.Metadata, &metadata)
		if err != nil {
			return nil, err
		}
		if metadata[metadataKey] != nil {
			continue // It is a job that is queued again.
		}
		if metadata[metadataKey], err = json.Marshal(cause.narrowed(job.EncodedArgs)); err != nil {
			return nil, err
		}
		if job.Metadata, err = json.Marshal(metadata); err != nil {
			return nil, err
		}
	}
	return insert(ctx)
}

// Work implements rivertype.WorkerMiddleware.
func (t *Tracer) Work(ctx context.Context, job *rivertype.JobRow, work func(context.Context) error) (err error) {
	var metadata struct{ Trace trace }
	_ = json.Unmarshal(job.Metadata, &metadata)
	ids := metadata.Trace.narrowed(job.EncodedArgs)
	log := ids.addTo(t.Log.With().Str("job", job.Kind).Int64("job_id", job.ID).Int("attempt", job.Attempt)).Logger()
	defer func() {
		// River would recover too, but log neither the ids nor the stack.
		if cause := recover(); cause != nil {
			err = errors.New("the job panicked")
			log.Error().Str("panic", fmt.Sprint(cause)).Bytes("stack", debug.Stack()).Msg(err.Error())
		}
	}()
	return work(log.WithContext(context.WithValue(ctx, traceKey{}, ids)))
}
