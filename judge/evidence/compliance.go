package evidence

// Compliance is what that gate checked, under the shell Lattice's names for the checks.
type Compliance struct {
	Strict         bool          `json:"strict"`
	KnowledgeFiles int           `json:"knowledge_files"`
	Checks         []GateFinding `json:"checks"`
}

// ComplianceMetrics are the counts in its GateDocument.
type ComplianceMetrics struct {
	Warnings       int `json:"warnings"`
	KnowledgeFiles int `json:"knowledge_files"`
}

func (c *Compliance) document(status Status, language, specFile string) GateDocument {
	metrics := &ComplianceMetrics{KnowledgeFiles: c.KnowledgeFiles}
	for _, check := range c.Checks {
		metrics.Warnings += count(check.Status == "warning")
	}
	return GateDocument{
		Gate: StepCompliance, Status: status, SpecFile: specFile, Language: language,
		Strict: &c.Strict, Metrics: GateMetrics{ComplianceMetrics: metrics}, Findings: c.Checks,
	}
}
