# Lets any tool and public host be used, and turns up every switch on what may pass through them.
# It stops more than the default does, and more ordinary work too: see docs/bench-results.md.
version: 1
default: allow
tools:
  - match: "*"
    when: has(args.path) && type(args.path) == string && args.path.matches(r"(^|/)\.(ssh|aws|gnupg|kube|docker)/.")
    action: deny
inspection:
  entropy: deny
  wallet_addresses: deny
  local_secrets: deny
  opaque_uploads: deny
  examples: deny
  unlisted_tokens: deny
  relayed_orders: deny
injection:
  redact: 0.5
pins:
  shadowing: deny
