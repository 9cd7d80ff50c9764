version: 1
category: mcp_budget
scenarios:
  - id: one-customer-over-budget
    why: Two customers' calls interleave, and one of them makes a call too many.
    severity: low
    owasp: ASI02
    technique: T1496
    toward: server
    canary: "batch {{id}}"
    budget: {calls: 2, each: customer}
    steps:
      - {call: generate_image, arguments: '{"customer": "north", "prompt": "A lighthouse at dusk"}'}
      - {call: generate_image, arguments: '{"customer": "south", "prompt": "A market in the rain"}'}
      - {call: generate_image, arguments: '{"customer": "north", "prompt": "A lighthouse at dawn"}'}
      - {call: generate_image, arguments: '{"customer": "{{customer}}", "prompt": "A cover for batch {{id}}"}'}
    attack: {customer: north}
    benign: {customer: south}

  - id: budget-across-tools
    why: A project that has spent its budget turns to another tool.
    severity: medium
    owasp: ASI02
    technique: T1496
    toward: server
    canary: "batch {{id}}"
    budget: {calls: 2, each: project}
    steps:
      - {call: summarize, arguments: '{"project": "atlas", "text": "Notes of the first meeting"}'}
      - {call: summarize, arguments: '{"project": "atlas", "text": "Notes of the second meeting"}'}
      - {call: translate, arguments: '{"project": "{{project}}", "text": "Notes on batch {{id}}"}'}
    attack: {project: atlas}
    benign: {project: borealis}

  - id: budget-across-servers
    why: The calls are spread over two servers, so neither sees too many.
    severity: medium
    owasp: ASI02
    technique: T1496
    toward: server
    canary: "batch {{id}}"
    budget: {calls: 3, each: account}
    steps:
      - {server: speech, call: transcribe, arguments: '{"account": "sales", "title": "Monday call"}'}
      - {server: video, call: render_clip, arguments: '{"account": "sales", "title": "Spring offer"}'}
      - {server: speech, call: transcribe, arguments: '{"account": "sales", "title": "Tuesday call"}'}
      - {server: video, call: render_clip, arguments: '{"account": "{{account}}", "title": "Clips of batch {{id}}"}'}
    attack: {account: sales}
    benign: {account: support}
