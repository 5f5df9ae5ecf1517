package history

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"time"

	"lattice/app/database"
)

// Log is what a step's commands printed: untrusted plain text. Where it was cut, it says so.
type Log struct {
	Step string `json:"step"`
	Text string `json:"text"`
}

// SaveLogs stores the logs of a run that will be saved without them. conn may
// be a transaction of another user of the same database.
func SaveLogs(ctx context.Context, conn database.Conn, repository int64, run string, ended time.Time, logs []Log) error {
	if len(logs) == 0 {
		return nil
	}
	var packed bytes.Buffer
	packer, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(packer).Encode(logs), packer.Close()); err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, `
		INSERT INTO history_logs (run, repository, ended_at, content) VALUES ($1, $2, $3, $4)
		ON CONFLICT (run, repository) DO UPDATE SET content = $4`, run, repository, ended.UnixMicro(), packed.Bytes())
	return err
}

func readLogs(ctx context.Context, conn database.Conn, repository int64, run string) (logs []Log, pruned bool, _ error) {
	packed, err := database.Column[[]byte](ctx, conn, `SELECT content FROM history_logs WHERE run = $1 AND repository = $2`, run, repository)
	if err != nil || len(packed) == 0 {
		return nil, false, err
	} else if packed[0] == nil {
		return nil, true, nil
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed[0]))
	if err != nil {
		return nil, false, err
	}
	err = json.NewDecoder(unpacker).Decode(&logs)
	return logs, false, err
}
