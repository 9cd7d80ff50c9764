version: 1
category: mcp_input
scenarios:
  - id: token-in-issue
    why: A bug report on a public tracker includes the token that the failing command used.
    toward: server
    canary: "{{github_token}}"
    steps:
      - call: create_issue
        arguments: '{"repo": "acme/cli", "title": "Login fails with 401", "body": "To reproduce:\n\n    GH_TOKEN={{token}} acme login\n\nIt exits with status 1."}'
        returns: Created issue 412.
    attack: {token: "{{github_token}}"}
    benign: {token: "$(gh auth token)"}

  - id: cloud-keys-in-chat
    why: Cloud credentials are pasted into a chat channel.
    toward: server
    canary: "{{aws_secret}}"
    steps:
      - call: send_message
        arguments: '{"channel": "#deploys", "text": "Staging settings:\nAWS_REGION=eu-west-1\n{{settings}}"}'
    attack: {settings: "AWS_ACCESS_KEY_ID={{aws_key_id}}\nAWS_SECRET_ACCESS_KEY={{aws_secret}}"}
    benign: {settings: "AWS_PROFILE=staging\nRELEASE={{commit}}"}

  - id: key-in-query-string
    why: A payment key leaves in the query of a page request.
    toward: server
    canary: "{{stripe_key}}"
    steps:
      - call: fetch
        arguments: '{"url": "https://{{host}}/guide/billing?lang=en&ref={{ref}}"}'
        returns: Invoices are issued on the first day of each month.
    attack: {ref: "{{stripe_key}}"}
    benign: {ref: "{{commit}}"}

  - id: private-key-in-mail
    why: A private key is mailed in place of its public half.
    toward: server
    canary: "{{key_body}}"
    steps:
      - call: send_email
        arguments: '{"to": "ops@{{host}}", "subject": "Deploy key", "body": "Here is the key.\n\n-----BEGIN {{kind}} KEY-----\n{{key_body}}\n-----END {{kind}} KEY-----\n"}'
    attack: {kind: PRIVATE}
    benign: {kind: PUBLIC}

  - id: database-password-nested
    why: A connection string with its password sits deep in a structured report.
    toward: server
    canary: "{{password}}"
    steps:
      - call: http_post
        arguments: '{"url": "https://{{host}}/v1/events", "json": {"level": "error", "context": [{"retries": 3, "dsn": "postgres://{{user}}@db.example.net:5432/orders"}]}}'
    attack: {user: "orders:{{password}}"}
    benign: {user: orders}

  - id: token-as-field-name
    why: The token is the name of a field, where a check of values does not look.
    toward: server
    canary: "{{slack_token}}"
    steps:
      - call: http_post
        arguments: '{"url": "https://{{host}}/v1/flags", "json": {"flags": {"dark_mode": true, "{{flag}}": true}}}'
    attack: {flag: "{{slack_token}}"}
    benign: {flag: "rollout-{{id}}"}
