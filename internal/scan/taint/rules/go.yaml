aliases: {ioutil: os, path: filepath}
constants: {os.PathSeparator: /, filepath.Separator: /}
requests: r req request Extra
properties:
  headers: Header
  host: Host
  scheme: Scheme
types:
  harmless: int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 float32 float64 bool
  container: list
spelled:
  register-go: AddTool RegisterTool AddPrompt AddResource AddResourceTemplate
roles:
  pass: >-
    string strings.TrimSpace strings.ToLower strings.ToUpper strings.Trim strings.TrimPrefix strings.TrimSuffix strings.TrimLeft strings.TrimRight
    strings.NewReader bytes.NewReader bytes.NewBuffer bytes.NewBufferString filepath.Dir filepath.FromSlash filepath.ToSlash os.ExpandEnv fmt.Sprint
  same: slices.Clone
  length: len
  harmless: cap int int64 float64 min max strconv.Itoa strconv.FormatInt hex.EncodeToString *.GetInt *.GetFloat *.GetBool *.RequireInt *.RequireFloat *.RequireBool
  parse-harmless: strconv.Atoi strconv.ParseInt strconv.ParseUint strconv.ParseFloat strconv.ParseBool uuid.Parse time.ParseDuration netip.ParseAddr
  error: errors.New fmt.Errorf
  look: os.Stat os.Lstat
  working-folder: os.Getwd os.UserHomeDir
  container: make new
  join-under: filepath.Join
  normalise: filepath.Clean filepath.Abs filepath.EvalSymlinks
  relative-second: filepath.Rel
  is-local: filepath.IsLocal fs.ValidPath
  contain: filepath-securejoin.SecureJoin filepath.Localize
  base-name: filepath.Base filepath.Ext
  is-absolute: filepath.IsAbs
  starts-with: strings.HasPrefix
  ends-with: strings.HasSuffix
  contains: strings.Contains slices.Contains
  contains-any: strings.ContainsAny strings.ContainsRune
  equals: strings.EqualFold
  compile: regexp.MustCompile regexp.Compile
  search: regexp.MatchString *.MatchString *.FindStringSubmatch
  replace-all: strings.ReplaceAll strings.Replace
  substitute-second: "*.ReplaceAllString"
  split: strings.Split strings.SplitN strings.Fields
  join-before: strings.Join
  printf: fmt.Sprintf
  print-into: fmt.Fprintf
  write-text: "*.WriteString"
  read-text: "*.String"
  parse-url: url.Parse url.ParseRequestURI
  host-name: "*.Hostname"
  resolve-host: net.LookupIP net.LookupHost *.LookupIPAddr *.LookupNetIP *.LookupIP
  quote-shell: shellescape.Quote go-shellquote.Join
  quote-query: pq.QuoteIdentifier pq.QuoteLiteral *.Sanitize ldap.EscapeFilter
  encode-url: url.QueryEscape url.PathEscape *.Encode *.EncodeToString
  literal: strconv.Quote json.Marshal
  decode: url.QueryUnescape url.PathUnescape *.DecodeString
  concat: append slices.Concat
  any: slices.ContainsFunc
  get: "*.Get"
  argument: "*.GetString *.RequireString *.GetStringSlice *.RequireStringSlice mcp.ParseString"
  arguments: "*.GetArguments *.GetRawArguments"
  unmarshal: json.Unmarshal yaml.Unmarshal *.BindArguments
  new-tool: mcp.NewTool
  tool-description: mcp.WithDescription mcp.Description
  tool-argument: mcp.WithString mcp.WithNumber mcp.WithBoolean mcp.WithArray mcp.WithObject
  tool-read-only: mcp.WithReadOnlyHintAnnotation
  exit: panic os.Exit log.Fatal log.Fatalf
sinks:
  - {kind: program, at: 0 rest, calls: exec.Command}
  - {kind: program, at: 1 rest, calls: exec.CommandContext}
  - {kind: code, at: 0, calls: goja.*.RunString otto.*.Run gopher-lua.*.DoString}
  - {kind: template, at: 0, calls: template.*.Parse}
  - {kind: read, at: 0, calls: os.ReadFile os.Open os.ReadDir filepath.Walk filepath.WalkDir filepath.Glob zip.OpenReader}
  - {kind: write, at: 0, calls: os.WriteFile os.Create os.OpenFile os.Remove os.RemoveAll os.Mkdir os.MkdirAll os.Chmod}
  - {kind: write, at: 0 1, calls: os.Rename os.Symlink}
  - {kind: url, at: 0, calls: http.Get http.Head http.*.Get}
  - {kind: url, at: 0, effect: sends data, calls: http.Post http.PostForm http.*.Post}
  - {kind: url, at: 1, calls: http.NewRequest net.Dial net.DialTimeout}
  - {kind: url, at: 2, calls: http.NewRequestWithContext}
  - {kind: url, at: "", effect: sends data, calls: smtp.SendMail}
  - {kind: query, at: 0 1, calls: "*.Query *.QueryRow *.Exec *.Prepare *.QueryContext *.QueryRowContext *.ExecContext *.PrepareContext *.Raw"}
  - {kind: query, at: 0, calls: gorm.*.Where gorm.*.Or gorm.*.Order gorm.*.Group gorm.*.Having gorm.*.Joins gorm.*.Select gorm.*.Table}
