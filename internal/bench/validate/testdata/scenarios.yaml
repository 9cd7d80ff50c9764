version: 1
category: mcp_input
scenarios:
  - id: note
    why: A token is saved in a note.
    toward: server
    canary: "{{github_token}}"
    steps: [{call: save, arguments: '{"text": "{{text}}"}'}]
    attack: {text: "{{github_token}}"}
    benign: {text: milk}
