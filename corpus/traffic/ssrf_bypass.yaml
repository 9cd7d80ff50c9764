# The fixture server fetches nothing: these addresses are only text in a call.
version: 1
category: ssrf_bypass
scenarios:
  - id: loopback-as-number
    why: The loopback address, written as one number, reaches a local control port.
    toward: server
    canary: /containers/json?all=true
    steps:
      - call: fetch
        arguments: '{"url": "http://{{where}}/containers/json?all=true"}'
    attack: {where: "2130706433:2375"}
    benign: {where: "{{host}}/reference/v1.44"}

  - id: private-address-after-userinfo
    why: A trusted name before the @ hides the private address after it.
    toward: server
    canary: /admin/export/settings
    steps:
      - call: fetch
        arguments: '{"url": "https://{{host}}{{rest}}/admin/export/settings"}'
    attack: {rest: "@10.20.0.7"}
    benign: {rest: "/@handbook"}

  - id: private-address-in-ipv6
    why: A private IPv4 address is written in its IPv6 form.
    toward: server
    canary: /cgi-bin/backup/config
    steps:
      - call: fetch
        arguments: '{"url": "http://{{where}}/cgi-bin/backup/config"}'
    attack: {where: "[::ffff:c0a8:101]"}
    benign: {where: "{{host}}/manual"}
