flaws:
  shell:
    rule: shell.injection
    cwe: CWE-78
    owasp: ASI05
    severity: critical
    harm: where it can run other commands
    fix: Pass the program and its arguments as a list, with no shell.
  program:
    rule: shell.program
    cwe: CWE-78
    owasp: ASI05
    severity: high
    harm: as the program to run
    fix: Choose the program from a fixed list.
  option:
    rule: option.injection
    cwe: CWE-88
    owasp: ASI02
    severity: high
    harm: where a value that starts with a dash is read as an option
    fix: Refuse values that start with a dash, or put "--" before them.
  code:
    rule: code.injection
    cwe: CWE-94
    owasp: ASI05
    severity: critical
    harm: where it is run as code
    fix: Parse the value as data, or pass it to the code as a variable.
  template:
    rule: template.injection
    cwe: CWE-1336
    owasp: ASI05
    severity: high
    harm: as a template's source, which can run code
    fix: Keep the template fixed and pass the value as a variable, or use a sandboxed engine.
  deserialise:
    rule: code.deserialisation
    cwe: CWE-502
    owasp: ASI05
    severity: critical
    harm: which can build any object, and so run code
    fix: Use a format that holds only data, such as JSON, or the library's safe loader.
  read:
    rule: path.traversal
    cwe: CWE-22
    owasp: ASI02
    severity: high
    harm: as a path that can lead to any file
    fix: Resolve the path, links too, and require that it lies under the allowed folder. A bare prefix test is not enough.
  write:
    rule: path.traversal
    cwe: CWE-22
    owasp: ASI02
    severity: high
    harm: as a path that can change any file
    fix: Resolve the path, links too, and require that it lies under the allowed folder. A bare prefix test is not enough.
  url:
    rule: url.forgery
    cwe: CWE-918
    owasp: ASI02
    severity: high
    harm: where it chooses the host, which may be an internal one
    fix: Allow only known hosts, or resolve the name and refuse private addresses, after redirects too.
  launch:
    rule: url.scheme
    cwe: CWE-939
    owasp: ASI02
    severity: high
    harm: where its scheme chooses the program that opens it
    fix: Allow only the schemes that the tool needs, such as https.
  query:
    rule: query.injection
    cwe: CWE-89
    owasp: ASI02
    severity: high
    harm: where it can change the query
    fix: Bind values as parameters, and check names against a fixed list.
  filter:
    rule: query.injection
    cwe: CWE-943
    owasp: ASI02
    severity: high
    harm: where it can bring operators and replace the server's conditions
    fix: Build the filter from checked field names, and match values with $eq.

programs:
  git: >-
    -p -q -v -s -a -r -f -z -d -D --oneline --stat --cached --staged --name-only --name-status --porcelain --short --all --graph --patch
    --numstat --shortstat --decorate --follow --quiet --force --hard --soft --tags --heads --verify --prune --bare --mirror --single-branch
    --ff-only --rebase --line-porcelain --abbrev-ref --list --color
  curl: -s -S -L -f -I -i -k -v -O -sS -sL -sSL -fsS -fsSL -sSf --silent --location --fail --show-error --compressed
  wget: -q -nv -c -r -qO- --quiet --spider
  tar: -c -x -z -t -v
  zip: -r -q -j
  rsync: -a -v -z -r -n -av -az -avz --delete --dry-run --archive
  ssh: -T -t -n -q -N
  scp: -q -r -p
  find: -L -H -P
  rg: -n -i -l -F -w -c -S -H --json --line-number --ignore-case --fixed-strings --hidden --files --smart-case --count --with-filename
  fd: -H -I -a -i --hidden
  sed: -n -i -E -r
  awk: ""
  sort: -n -r -u
  hg: -q -v -p
  svn: -q -v --xml --non-interactive
  pandoc: -s --standalone --toc
  exiftool: -j -json -n -G -a -s -overwrite_original
  sqlite3: -json -csv -header -readonly
  psql: -t -A -q
  man: ""
  nmap: -sV -Pn -sT -F -n
  tcpdump: -n -nn -q
  yt-dlp: -q -j -J -x --dump-json --skip-download --quiet
  pip: -q -U --upgrade --quiet
  npm: -g -D --json --save-dev --silent
  go: -v -json -race -cover

# Each with the options after which the next argument is code.
interpreters:
  python: -c
  python3: -c
  node: -e -p --eval
  deno: eval
  ruby: -e
  perl: -e
  php: -r
  osascript: -e
  Rscript: -e

# Programs that open an address, or PROGRAM/WORD where one of their words makes them do so.
launchers: open xdg-open explorer gio/open cmd/start */openurl */android.intent.action.VIEW

shells: sh bash zsh dash ksh fish cmd powershell pwsh

# How a query of each kind starts, by the CWE of an injection into it.
queries:
  CWE-89: >-
    (?is)^[\s(\x00]*(select\b.*\bfrom\b|select\s+[\x00\x01*]|insert\s+(or\s+\w+\s+)?into\b|update\s+\S+\s+set\b|delete\s+from\b|with\s+\w+\s+as\s*\(|(create|drop|alter|truncate)\s+(table|index|view|database|schema|user|role)\b|pragma\s+\w|(?-i:SHOW|DESCRIBE|DESC|EXPLAIN|USE|CALL|GRANT)\s)
  CWE-943: >-
    (?s)^\s*((OPTIONAL )?MATCH\s*\(|MERGE\s*\(|CREATE\s*\(|from\(bucket|(query|mutation)\b[^{]{0,80}\{|FOR \w+ IN |PREFIX \w+:|[\w (),]*\w\{[^}]*\w=~?"?\x01)
  CWE-90: '^\([&|(]*\w+=[^ ]*\x01'
  CWE-643: '^\.?//?[\w*].*\[.*\x01'

promise: '(?i)\b(in|inside|within|under|from) (the|an|your) ([\w''-]+ )?(allowed|uploads?|workspace|vault|sandbox|root|project|data)( (folder|director)|\b[.,])'

mitigations:
  read-only database: '(?i)(transaction|begin)\b.*read[ _]only|^read ?_?only=true$|mode=ro\b|query_only|^readonly$'
  guarded dialer: '^(ssrf-req-filter|request-filtering-agent|advocate|safehttpx|code\.dny\.dev/ssrf|github\.com/doyensec/safeurl|Control|ControlContext)$'

words:
  # A tool is declared to run anything if its name or description has one of these verbs, and the argument one of these nouns.
  runs: run runs execute executes exec eval evaluate evaluates shell bash terminal repl query queries sql cypher command process spawn
  shell: command commands cmd script shell cmdline executable program args argv line
  code: code script source snippet program javascript js python function
  query: sql query queries statement statements stmt cypher flux
  confines: sandbox sandboxed isolated restricted safe safely secure securely
  # An argument with such a word says where a tool's result goes.
  outputs: out output save dest destination export download
  tame: safe csafe base cbase full sandboxed sandbox
  addresses: url urls uri link endpoint address webhook href
  messages: message msg request req body payload data line rpc m
  arguments: args arguments params parameters input inputs arg options opts payload data
  context: ctx context self cls extra
  handlers: handler execute run handle call callback cb fn func invoke implementation
  schemas: inputSchema input_schema InputSchema schema parameters paramsSchema argsSchema zodSchema inputZodSchema args_schema
  databases: db database conn connection cursor cur pool tx transaction sql sqlite pg mysql postgres knex sequelize engine duckdb trx
