aliases:
  fs/promises: fs
  fs.promises: fs
  fs-extra: fs
  graceful-fs: fs
  path.posix: path
  path.win32: path
  path/posix: path
  dns/promises: dns
  dns.promises: dns
  url.URL: URL
  globalThis.fetch: fetch
  node-fetch: fetch
  cross-fetch: fetch
  undici.fetch: fetch
  https: http
  zod/v3: zod
  zod/v4: zod
  zod.z: zod
  shelljs: shell
  lodash: _
  assert/strict: assert
constants: {path.sep: /, process.execPath: node}
requests: req request requestInfo httpRequest
properties:
  headers: headers query
  host: hostname host origin
  scheme: protocol
  whole: href
  number: length size port
spelled:
  register: tool registerTool resource registerResource prompt registerPrompt
  register-handler: setRequestHandler
  awaiter: __awaiter __async
  same: __importDefault __importStar __toESM _interopRequireDefault _interopRequireWildcard zodToJsonSchema
  require: __require
  export-all: __exportStar
  type-of: typeof
roles:
  pass: >-
    String String.raw JSON.parse Buffer.from path.dirname url.fileURLToPath dedent *.trim *.trimStart *.trimEnd *.toLowerCase *.toUpperCase
    *.toString *.normalize *.padStart *.padEnd
  same: >-
    Array.from Promise.resolve Promise.all Promise.race Object.freeze structuredClone util.promisify *.sort *.reverse
    *.flat *.toSorted *.finally *.catch
  harmless: Number parseInt parseFloat Number.parseInt Number.parseFloat BigInt Date Math.min Math.max Math.floor Math.round Math.abs Math.ceil *.toFixed *.digest *.toISOString
  is-harmless: Number.isInteger Number.isFinite Number.isSafeInteger isFinite
  truth: Boolean
  archive-members: "*.getEntries"
  is-harmful: isNaN
  look: fs.existsSync fs.stat fs.statSync fs.lstat fs.lstatSync fs.access fs.accessSync fs.pathExists Array.isArray
  working-folder: process.cwd os.homedir
  join-under: path.join
  resolve-path: path.resolve
  normalise: path.normalize fs.realpath fs.realpathSync fs.realpathSync.native
  relative-second: path.relative
  is-within: is-path-inside
  contain: sanitize-filename filenamify
  base-name: path.basename path.extname
  is-absolute: path.isAbsolute
  starts-with: "*.startsWith"
  ends-with: "*.endsWith"
  contains: "*.includes *.has *.hasOwnProperty Object.hasOwn"
  find: "*.indexOf"
  compile: RegExp
  search: "*.test *.match *.exec"
  replace: "*.replace"
  replace-all: "*.replaceAll"
  excerpt: "*.slice *.substring *.substr *.charAt"
  split: "*.split"
  split-words: shell-quote.parse string-argv
  join-before: "*.join"
  concat: "*.concat"
  printf: util.format
  parse-url: URL url.parse URL.parse
  resolve-host: dns.lookup dns.resolve dns.resolve4 dns.resolve6
  quote-shell: shell-quote.quote shell-escape shescape.*.quote shescape.*.quoteAll
  quote-query: pg-format pg-format.ident pg-format.literal sqlstring.escape sqlstring.escapeId *.escape *.escapeId *.escapeIdentifier *.escapeLiteral
  encode-url: encodeURIComponent URLSearchParams querystring.stringify btoa slugify
  literal: JSON.stringify
  decode: decodeURIComponent decodeURI atob
  bind: "*.bind"
  call-with: "*.call"
  then: "*.then"
  map: Map
  new-set: Set
  promise: Promise
  each: "*.map *.forEach *.flatMap"
  filter: "*.filter"
  pick: "*.find"
  any: "*.some"
  all: "*.every"
  append: "*.push *.unshift *.add"
  extend: Object.assign
  get: "*.get *.at *.pop *.shift"
  set: "*.set"
  values: Object.values *.values
  keys: Object.keys *.keys
  entries: Object.entries *.entries
  assert: assert assert.ok tiny-invariant invariant
  assert-match: assert.match
  exit: process.exit
sinks:
  - {kind: shell, at: 0, calls: child_process.exec child_process.execSync shell.exec}
  - kind: program
    at: 0 rest
    calls: >-
      child_process.spawn child_process.spawnSync child_process.execFile child_process.execFileSync cross-spawn cross-spawn.sync execa
      execa.execa execa.execaSync execa.sync Bun.spawn node-pty.spawn
  - kind: program
    program: git
    at: 0 rest
    calls: simple-git.*.raw simple-git.*.diff simple-git.*.log simple-git.*.show simple-git.*.checkout simple-git.*.fetch simple-git.*.pull simple-git.*.clone
  - {kind: code, at: 0, calls: eval vm.runInContext vm.runInNewContext vm.runInThisContext vm.Script vm.compileFunction}
  - {kind: code, at: 0 rest, calls: Function AsyncFunction}
  - {kind: template, at: 0, calls: ejs.render ejs.compile pug.render pug.compile nunjucks.renderString nunjucks.*.renderString _.template dot.template}
  - {kind: deserialise, at: 0, calls: node-serialize.unserialize funcster.deepDeserialize}
  - {kind: open, at: 0, calls: fs.open fs.openSync}
  - kind: read
    at: 0
    calls: fs.readFile fs.readFileSync fs.createReadStream fs.readdir fs.readdirSync fs.opendir fs.readJson fs.readJsonSync glob glob.glob glob.sync glob.globSync fast-glob sharp xlsx.readFile
  - kind: write
    at: 0
    calls: >-
      fs.writeFile fs.writeFileSync fs.appendFile fs.appendFileSync fs.createWriteStream fs.mkdir fs.mkdirSync fs.rm fs.rmSync fs.rmdir
      fs.unlink fs.unlinkSync fs.chmod fs.truncate fs.outputFile fs.outputFileSync fs.outputJson fs.writeJsonSync fs.emptyDir fs.ensureFile fs.ensureDirSync fs.removeSync fs.writeJson fs.remove fs.ensureDir sharp.*.toFile
  - {kind: write, at: path, calls: "*.screenshot *.pdf"}
  - {kind: write, at: 0, calls: "*.saveAs"}
  - {kind: write, at: 0 1, calls: fs.rename fs.renameSync fs.copyFile fs.copyFileSync fs.cp fs.cpSync fs.copy fs.move fs.symlink}
  - kind: url
    at: 0 url host hostname baseURL
    calls: fetch axios axios.get axios.head axios.request axios.*.get axios.*.request got got.get ky ky.get http.get http.request undici.request superagent.get WebSocket ws
  - {kind: url, at: baseURL, calls: axios.create}
  - kind: url
    at: 0
    effect: sends data
    calls: axios.post axios.put axios.patch axios.delete axios.*.post axios.*.put axios.*.patch axios.*.delete got.post ky.post superagent.post
  - {kind: url, at: "", effect: sends data, calls: "*.sendMail"}
  - {kind: launch, at: 0, calls: open opn electron.shell.openExternal}
  - {kind: query, at: 0 text sql query, calls: "*.query *.execute *.prepare *.run *.all *.raw *.unsafe *.$queryRawUnsafe *.$executeRawUnsafe *.whereRaw *.orderByRaw *.pragma *.queryRows *.collectRows"}
