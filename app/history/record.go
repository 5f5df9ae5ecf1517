package history

import (
	"encoding/json"

	"lattice/judge/evidence"
)

func readReport(record []byte) (report evidence.Report, err error) {
	err = json.Unmarshal(record, &report)
	return report, err
}
