package secret

import (
	"slices"
	"strings"
)

// A provider issues credentials and accepts them at its own hosts.
//
// A host is listed only if the provider alone can read what is sent to it.
// Domains under which customers run their own code, such as github.io, are not.
type provider struct {
	hosts  string // separated by spaces; a leading dot stands for any name under the domain
	except string // labels that mark a customer's own server under those domains
}

func (p *provider) owns(host string) bool {
	host = strings.TrimSuffix(host, ".")
	for label := range strings.SplitSeq(host, ".") {
		if slices.Contains(strings.Fields(p.except), label) || strings.HasPrefix(label, "s3-website") {
			return false
		}
	}
	for own := range strings.FieldsSeq(p.hosts) {
		if host == own || own[0] == '.' && strings.HasSuffix(host, own) {
			return true
		}
	}
	return false
}

var (
	nobody    = &provider{}
	anthropic = &provider{hosts: "api.anthropic.com"}
	aws       = &provider{
		hosts:  ".amazonaws.com .amazonaws.com.cn .api.aws",
		except: "compute compute-1 elb execute-api awsglobalaccelerator transfer airflow mq",
	}
	digitalocean = &provider{hosts: "api.digitalocean.com registry.digitalocean.com"}
	discord      = &provider{hosts: "discord.com discordapp.com gateway.discord.gg"}
	docker       = &provider{hosts: "hub.docker.com auth.docker.io index.docker.io registry-1.docker.io"}
	github       = &provider{hosts: "github.com api.github.com uploads.github.com codeload.github.com gist.github.com .pkg.github.com " +
		"raw.githubusercontent.com ghcr.io models.github.ai .githubcopilot.com"}
	gitlab      = &provider{hosts: "gitlab.com registry.gitlab.com"}
	google      = &provider{hosts: ".googleapis.com accounts.google.com gcr.io .gcr.io .pkg.dev"}
	groq        = &provider{hosts: "api.groq.com"}
	huggingface = &provider{hosts: "huggingface.co hf.co router.huggingface.co api-inference.huggingface.co datasets-server.huggingface.co"}
	langsmith   = &provider{hosts: "api.smith.langchain.com .api.smith.langchain.com"}
	linear      = &provider{hosts: "api.linear.app mcp.linear.app"}
	npm         = &provider{hosts: "registry.npmjs.org registry.yarnpkg.com"}
	openai      = &provider{hosts: "api.openai.com .api.openai.com"}
	openrouter  = &provider{hosts: "openrouter.ai"}
	pypi        = &provider{hosts: "upload.pypi.org pypi.org test.pypi.org"}
	replicate   = &provider{hosts: "api.replicate.com"}
	sendgrid    = &provider{hosts: "api.sendgrid.com api.eu.sendgrid.com"}
	shopify     = &provider{hosts: ".myshopify.com"}
	slack       = &provider{hosts: "slack.com .slack.com"}
	stripe      = &provider{hosts: "api.stripe.com files.stripe.com connect.stripe.com mcp.stripe.com"}
	supabase    = &provider{hosts: "api.supabase.com mcp.supabase.com"}
	tailscale   = &provider{hosts: "api.tailscale.com controlplane.tailscale.com"}
	xai         = &provider{hosts: "api.x.ai"}
)

// issuersByName returns the providers of imported rules, by the first word of
// a rule's id. Products that customers host themselves have no entry.
func issuersByName() map[string]*provider {
	return map[string]*provider{
		"anthropic": anthropic, "aws": aws, "digitalocean": digitalocean, "discord": discord, "gcp": google, "github": github,
		"gitlab": gitlab, "huggingface": huggingface, "linear": linear, "npm": npm, "openai": openai, "pypi": pypi,
		"sendgrid": sendgrid, "shopify": shopify, "slack": slack, "stripe": stripe,

		"airtable":    {hosts: "api.airtable.com"},
		"asana":       {hosts: "app.asana.com"},
		"atlassian":   {hosts: "api.atlassian.com .atlassian.net api.bitbucket.org"},
		"bitbucket":   {hosts: "api.bitbucket.org bitbucket.org"},
		"clojars":     {hosts: "clojars.org repo.clojars.org"},
		"cloudflare":  {hosts: "api.cloudflare.com"},
		"cohere":      {hosts: "api.cohere.com api.cohere.ai"},
		"databricks":  {hosts: ".cloud.databricks.com .gcp.databricks.com .azuredatabricks.net"},
		"datadog":     {hosts: ".datadoghq.com .datadoghq.eu"},
		"doppler":     {hosts: "api.doppler.com"},
		"dropbox":     {hosts: ".dropboxapi.com"},
		"duffel":      {hosts: "api.duffel.com"},
		"easypost":    {hosts: "api.easypost.com"},
		"facebook":    {hosts: "graph.facebook.com"},
		"fastly":      {hosts: "api.fastly.com"},
		"flyio":       {hosts: "api.fly.io api.machines.dev registry.fly.io"},
		"heroku":      {hosts: "api.heroku.com git.heroku.com"},
		"hubspot":     {hosts: "api.hubapi.com"},
		"mailchimp":   {hosts: ".api.mailchimp.com"},
		"mailgun":     {hosts: "api.mailgun.net api.eu.mailgun.net"},
		"mapbox":      {hosts: "api.mapbox.com"},
		"netlify":     {hosts: "api.netlify.com"},
		"notion":      {hosts: "api.notion.com mcp.notion.com"},
		"perplexity":  {hosts: "api.perplexity.ai"},
		"planetscale": {hosts: "api.planetscale.com"},
		"postman":     {hosts: "api.getpostman.com api.postman.com"},
		"pulumi":      {hosts: "api.pulumi.com"},
		"rubygems":    {hosts: "rubygems.org"},
		"sendinblue":  {hosts: "api.brevo.com api.sendinblue.com"},
		"shippo":      {hosts: "api.goshippo.com"},
		"square":      {hosts: "connect.squareup.com connect.squareupsandbox.com"},
		"telegram":    {hosts: "api.telegram.org"},
		"twilio":      {hosts: ".twilio.com"},
		"twitter":     {hosts: "api.twitter.com api.x.com"},
		"typeform":    {hosts: "api.typeform.com"},
	}
}
