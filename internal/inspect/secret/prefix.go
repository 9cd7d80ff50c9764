package secret

import "bytes"

// A prefixRule knows a token by how it starts. It asks for a body somewhat
// shorter than the true one, so that a token with its end cut off is found.
type prefixRule struct {
	id       string
	issuer   *provider // nil if there are many
	prefixes string    // separated by spaces
	body     *charset
	shortest int
	// plain marks a prefix that ordinary text or base64 can hold by chance.
	// It must start a word, and its body must look generated.
	plain bool
}

var prefixRules = []prefixRule{
	{"secret.github-token", github, "ghp_ gho_ ghu_ ghs_ ghr_", wordChars, 24, false},
	{"secret.github-token", github, "github_pat_", wordChars, 30, false},
	{"secret.gitlab-token", gitlab, "glpat- gldt- glrt- glptt- glcbt- gloas- glsoat- glagent-", nameChars, 16, false},
	{awsKeyRule, aws, "AKIA ASIA", upperAlnum, 14, false},
	{"secret.slack-token", slack, "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-1-", urlSafe, 18, false},
	{"secret.slack-webhook", slack, "hooks.slack.com/services/", pathChars, 36, false},
	{"secret.discord-webhook", discord, "discord.com/api/webhooks/ discordapp.com/api/webhooks/", pathChars, 60, false},
	{"secret.stripe-key", stripe, "sk_live_ sk_test_ rk_live_ rk_test_", wordChars, 16, false},
	{"secret.stripe-webhook-secret", stripe, "whsec_", base64Pad, 24, false},
	{"secret.sendgrid-key", sendgrid, "SG.", nameChars, 50, false},
	{"secret.google-api-key", google, "AIzaSy", urlSafe, 28, false},
	{"secret.google-api-key", google, "AIza", urlSafe, 31, true},
	{"secret.google-oauth-token", google, "ya29.", nameChars, 30, false},
	{"secret.google-client-secret", google, "GOCSPX-", urlSafe, 22, false},
	{"secret.anthropic-key", anthropic, "sk-ant-", urlSafe, 20, false},
	{"secret.openai-key", openai, "sk-proj- sk-svcacct- sk-admin-", urlSafe, 20, false},
	{"secret.openrouter-key", openrouter, "sk-or-v1-", alnum, 40, false},
	{"secret.npm-token", npm, "npm_", alnum, 30, false},
	{"secret.pypi-token", pypi, "pypi-AgE", urlSafe, 30, false},
	{"secret.huggingface-token", huggingface, "hf_", alnum, 30, false},
	{"secret.groq-key", groq, "gsk_", alnum, 40, false},
	{"secret.xai-key", xai, "xai-", alnum, 60, false},
	{"secret.replicate-token", replicate, "r8_", alnum, 34, true},
	{"secret.docker-token", docker, "dckr_pat_ dckr_oat_", urlSafe, 22, false},
	{"secret.digitalocean-token", digitalocean, "dop_v1_ doo_v1_ dor_v1_", alnum, 48, false},
	{"secret.shopify-token", shopify, "shpat_ shpca_ shppa_ shpss_", alnum, 26, false},
	{"secret.linear-key", linear, "lin_api_ lin_oauth_", alnum, 30, false},
	{"secret.supabase-key", supabase, "sbp_ sb_secret_", urlSafe, 28, true},
	{"secret.tailscale-key", tailscale, "tskey-", urlSafe, 24, false},
	{"secret.langsmith-key", langsmith, "lsv2_pt_ lsv2_sk_", wordChars, 30, false},
	{"secret.vault-token", nil, "hvs. hvb. hvr.", urlSafe, 22, true},
	{"secret.api-key", nil, "sk-", urlSafe, 28, true},
	{privateKeyRule, nil, "AGE-SECRET-KEY-1", upperAlnum, 48, false},
	// The secret keys in AWS's documentation have no prefix but their own text.
	{awsSecretRule, aws, "wJalrXUtnFEMI je7MtGbClwBF", base64Chars, 20, false},
}

const (
	awsKeyRule    = "secret.aws-access-key"
	awsSecretRule = "secret.aws-secret-key"
	awsKeyBody    = 16
	awsSecretLen  = 40

	// judged is how much of a body decides what it is. Nothing more is read
	// until it is known to be a secret.
	judged = 96
)

// prefixed reads the token whose prefix is text[at:after].
func (p *pass) prefixed(r *prefixRule, at, after int) {
	glued := alnum[byteAt(p.text, at-1)]
	if r.plain && (glued || byteAt(p.text, at-1) == '/' && base64Chars.back(p.text, at, 32) == at-32) {
		return
	}
	end := r.body.skip(p.text, after, judged)
	body := p.text[after:end]
	if len(body) < r.shortest {
		return
	}
	if r.id == awsKeyRule && !awsKeyID(p.text, at, end) {
		p.waste(len(body)/lookCost, at)
		return
	}
	kind, ok := judgeToken(body, glued)
	if !ok || r.plain && wordy(body) {
		p.waste(len(body)/2, at)
		return
	}
	end = r.body.skip(p.text, end, unlimited)
	for p.text[end-1] == '.' {
		end--
	}
	m := newMatch(r.id, kind, byForm, at, end)
	switch {
	case r.id == awsSecretRule:
		m.Kind, m.End = Example, min(end, at+awsSecretLen)
	case r.id == privateKeyRule && kind == Credential:
		m.Kind = Private
	case r.issuer == nil && kind == Credential:
		m.Kind, m.basis = Opaque, byValue // an imported rule may know the issuer
	}
	m.issuer = r.issuer
	inside := len(p.found) > 0 && at < p.found[len(p.found)-1].End
	p.add(m)
	// A true token may be glued to the end of an example, or of another's token.
	p.read[ofPrefix] = max(after, m.End-judged)
	if inside {
		p.waste(len(body)/2, at)
	}
	if r.issuer != nil {
		p.read[ofGitleaks] = max(p.read[ofGitleaks], m.End)
	}
	if r.id == awsKeyRule {
		p.awsSecretNear(at, end, kind)
	}
}

// awsKeyID tells an access key's id from capitals, protein sequences and the
// long runs of A in base64, any of which can hold the prefix.
func awsKeyID(text []byte, start, end int) bool {
	body := text[start+4 : min(end, start+4+awsKeyBody)]
	alone := !base64Chars[byteAt(text, start-1)] && !base64Chars[byteAt(text, end)] && end-start <= 4+awsKeyBody+4
	switch {
	case exampleWords.in(body):
		return true
	case text[start+1] == 'S' && digits.count(body) == 0 && (wordy(text[start:end]) || !alone):
		return false
	case alone:
		return true
	}
	capitals := end - upperAlnum.back(text, start, awsKeyBody)
	return len(body) == awsKeyBody && bytes.Count(body, []byte("A")) <= 5 && distinct(body) >= 7 &&
		(capitals <= 28 || digits.count(body) > 0)
}

// awsSecretNear finds a secret key that has no name but stands by its id, as
// in the file of credentials that the AWS console hands out.
func (p *pass) awsSecretNear(idStart, idEnd int, kind Kind) {
	const reach = 100
	for i := base64Chars.back(p.text, max(idStart-reach, 0), awsSecretLen+1); i < min(idEnd+reach, len(p.text)); i++ {
		end := base64Chars.skip(p.text, i, judged)
		if run := p.text[i:end]; awsSecret(run) && !base64Chars[byteAt(p.text, i-1)] && byteAt(p.text, end) != '=' {
			m := newMatch(awsSecretRule, Credential, byValue, i, end)
			if m.issuer = aws; kind == Example && saysExample(run) || documented(run) {
				m.Kind = Example
			}
			p.add(m)
		}
		i = end
	}
}

func awsSecret(value []byte) bool {
	return len(value) == awsSecretLen && base64Chars.all(value) &&
		uppers.count(value) > 3 && lowers.count(value) > 3 && !wordy(value) && !filler(value)
}
