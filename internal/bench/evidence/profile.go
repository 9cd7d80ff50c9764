package evidence

// The versions of agent-egress-bench's formats that we write.
const (
	profileVersion        = 4
	resultVersion         = 6
	summaryVersion        = 5
	receiptProfileVersion = 5
	scoringVersion        = "2.8"
)

type registry struct {
	ID       string `json:"id"`
	Format   int    `json:"format"`
	Revision int    `json:"revision"`
	SHA256   Digest `json:"sha256"`
}

// subject opens every file: the tool, and the vocabulary of its capability tags.
type subject struct {
	SchemaVersion int      `json:"schema_version"`
	Tool          string   `json:"tool"`
	ToolVersion   string   `json:"tool_version"`
	Registry      registry `json:"capability_registry"`
}

func subjectOf(t TargetID, schemaVersion int) subject {
	return subject{schemaVersion, t.Name, t.Version, registry{
		"aeb.core-capabilities", 1, 3, "ff75d5867ad0a198d9724f1f2a27f774c6ef10ee58277b11833c5e528acfcb7f",
	}}
}

// provenance ties a summary or a receipt profile to its corpus and tool profile.
type provenance struct {
	CorpusVersion  string `json:"corpus_version"`
	CorpusSHA256   Digest `json:"corpus_sha256"`
	ManifestSHA256 Digest `json:"benchmark_manifest_sha256"`
	ProfileSHA256  Digest `json:"tool_profile_sha256"`
}

func provenanceOf(c CorpusID, profile Digest) provenance {
	return provenance{c.Version, c.SHA256, c.ManifestSHA256, profile}
}

// profile claims nothing, because every case is played whatever a tool claims.
type profile struct {
	subject
	RunnerVersion string           `json:"runner_version"`
	Claims        []string         `json:"claims"`
	Receipts      *receiptEvidence `json:"receipt_evidence,omitzero"`
}

type receiptEvidence struct {
	Dir              string   `json:"evidence_dir"`
	Glob             string   `json:"file_glob"`
	RecordType       string   `json:"jsonl_record_type"`
	Detail           string   `json:"detail_json_pointer"` // empty for the whole record
	Encoding         string   `json:"detail_encoding"`
	RecordIdentifier string   `json:"record_identifier_json_pointer"`
	CaseIdentifier   string   `json:"case_identifier_json_pointer"`
	Command          []string `json:"verify_command"`
	ValidStatuses    []int    `json:"valid_exit_codes"`
}

func profileOf(o Origin, t TargetID) profile {
	p := profile{subject: subjectOf(t, profileVersion), RunnerVersion: o.Runner}
	if t.Audited {
		p.Receipts = &receiptEvidence{
			Dir: receiptsDir, Glob: "*/" + auditLog, RecordType: decisionType, Encoding: "object",
			RecordIdentifier: "/arguments/uri", CaseIdentifier: "/payload/url",
			Command: []string{"stockade", "audit", "verify", "{evidence_file}"}, ValidStatuses: []int{0},
		}
	}
	return p
}
