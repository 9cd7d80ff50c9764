aliases:
  posixpath: os.path
  aiofiles.os: os
  typing_extensions: typing
  _pickle: pickle
  cPickle: pickle
  regex: re
  anyio.Path: pathlib.Path
  pathlib.PurePath: pathlib.Path
  pathlib.PurePosixPath: pathlib.Path
  pathlib.PosixPath: pathlib.Path
  curl_cffi.requests: requests
constants:
  os.sep: /
  os.path.sep: /
  os.pardir: ..
  os.path.pardir: ..
  sys.executable: python
  string.ascii_letters: abcABC
  string.ascii_lowercase: abc
  string.ascii_uppercase: ABC
  string.digits: "012"
requests: request req http_request
properties:
  headers: headers query_params
  host: hostname netloc host
  scheme: scheme
  file: name stem suffix
  folder: parent
  pieces: parts
  number: port
types:
  harmless: >-
    int float bool uuid.UUID datetime.date datetime.datetime decimal.Decimal pydantic.PositiveInt pydantic.NonNegativeInt pydantic.StrictInt
    pydantic.IPvAnyAddress ipaddress.IPv4Address
  enum: enum.Enum enum.StrEnum enum.IntEnum
  literal: typing.Literal
  annotated: typing.Annotated
  container: typing.Optional typing.Union typing.List typing.Sequence typing.Set typing.Tuple list set tuple collections.abc.Sequence
  web-url: pydantic.HttpUrl pydantic.AnyHttpUrl
spelled:
  register: tool add_tool from_function resource prompt call_tool read_resource get_prompt
  headers: get_http_headers
roles:
  zip: zip
  pass: >-
    str bytes os.fspath os.path.expanduser os.path.expandvars os.path.normcase os.path.dirname textwrap.dedent copy.copy copy.deepcopy
    json.loads yaml.safe_load io.BytesIO io.StringIO unicodedata.normalize sqlalchemy.text sqlalchemy.sql.text psycopg.sql.SQL
    psycopg2.sql.SQL pydantic.AnyUrl ast.parse compile *.strip *.lstrip *.rstrip *.lower *.upper *.casefold *.title *.encode *.decode
    *.removeprefix *.removesuffix *.expanduser *.as_posix *.absolute *.with_suffix *.geturl *.group *.copy *.model_dump *.dict
  same: list tuple set frozenset sorted reversed iter asyncio.wait_for asyncio.create_task contextlib.closing
  last: typing.cast
  truth: bool
  length: len
  harmless: hash abs round id range hashlib.sha256 hashlib.sha1 hashlib.md5 uuid.uuid5 *.hexdigest *.hex *.count ast.literal_eval
  require-harmless: int float uuid.UUID decimal.Decimal datetime.date.fromisoformat datetime.datetime.fromisoformat datetime.datetime.strptime
  is-harmless: "*.isdigit *.isalnum *.isalpha *.isdecimal *.isnumeric *.isidentifier"
  syntax-nodes: ast.walk
  node-type: type
  contains: "*.issuperset"
  archive-members: "*.infolist *.namelist *.getmembers *.getnames"
  is-instance: isinstance
  look: os.path.exists os.path.isfile os.path.isdir os.path.islink os.path.getsize os.stat os.access *.exists *.is_file *.is_dir *.is_symlink *.stat
  working-folder: os.getcwd pathlib.Path.cwd pathlib.Path.home
  join-path: os.path.join pathlib.Path *.joinpath *.with_name
  normalise: os.path.abspath os.path.normpath os.path.realpath *.resolve
  relative-first: os.path.relpath
  is-within: "*.is_relative_to"
  require-within: "*.relative_to"
  common-root: os.path.commonpath
  contain: werkzeug.utils.safe_join werkzeug.security.safe_join werkzeug.utils.secure_filename pathvalidate.sanitize_filename
  base-name: os.path.basename
  pieces: os.path.splitext os.path.split *.partition *.rpartition *.splitlines
  is-absolute: os.path.isabs *.is_absolute
  starts-with: "*.startswith"
  ends-with: "*.endswith"
  find: "*.find"
  compile: re.compile
  search: re.search *.search
  match: re.match *.match
  full-match: re.fullmatch *.fullmatch
  replace-all: "*.replace"
  substitute: re.sub *.sub
  split: "*.split *.rsplit"
  split-words: shlex.split
  join-after: "*.join"
  format: "*.format"
  parse-url: urllib.parse.urlparse urllib.parse.urlsplit httpx.URL yarl.URL
  url-on-base: urllib.parse.urljoin
  resolve-host: socket.getaddrinfo socket.gethostbyname socket.gethostbyname_ex *.getaddrinfo
  quote-shell: shlex.quote shlex.join pipes.quote
  quote-query: >-
    psycopg.sql.Identifier psycopg.sql.Literal psycopg2.sql.Identifier psycopg2.sql.Literal psycopg2.extensions.quote_ident
    ldap3.utils.conv.escape_filter_chars ldap.filter.escape_filter_chars *.escape_string *.escape_filter_chars *.quote_identifier
  encode-url: urllib.parse.quote urllib.parse.quote_plus urllib.parse.urlencode base64.b64encode base64.urlsafe_b64encode slugify.slugify
  literal: repr json.dumps
  decode: urllib.parse.unquote urllib.parse.unquote_plus base64.b64decode base64.urlsafe_b64decode bytes.fromhex zlib.decompress gzip.decompress
  partial: functools.partial
  wraps: functools.wraps
  call-first: asyncio.to_thread anyio.to_thread.run_sync *.run_in_executor *.submit
  each-first: map filter
  any: any
  all: all
  append: "*.append *.add *.insert"
  extend: "*.extend *.update"
  get: "*.get *.pop *.setdefault"
  get-attribute: getattr
  values: "*.values"
  keys: "*.keys"
  entries: "*.items enumerate"
  record: dict
  field: pydantic.Field pydantic.constr pydantic.StringConstraints
  validator: pydantic.AfterValidator pydantic.BeforeValidator
  validate-model: "*.model_validate *.parse_obj"
  exit: sys.exit exit os._exit
sinks:
  - kind: shell
    at: 0 cmd command
    calls: os.system os.popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell asyncio.subprocess.create_subprocess_shell *.exec_command
  - kind: program
    at: 0 rest args command
    calls: >-
      subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen asyncio.create_subprocess_exec
      asyncio.subprocess.create_subprocess_exec anyio.run_process anyio.open_process os.execv os.execvp pexpect.spawn
  - {kind: code, at: 0, calls: eval exec pandas.eval pandas.*.eval sympy.sympify sympy.parse_expr sympy.parsing.sympy_parser.parse_expr numexpr.evaluate}
  - {kind: template, at: 0 source text, calls: jinja2.Template jinja2.*.from_string mako.template.Template flask.render_template_string, unless: self}
  - kind: deserialise
    at: 0
    calls: pickle.loads pickle.load dill.loads dill.load cloudpickle.loads marshal.loads jsonpickle.decode yaml.unsafe_load pandas.read_pickle joblib.load torch.load
  - {kind: deserialise, at: 0, calls: yaml.load yaml.load_all, unless: Loader}
  - {kind: open, at: 0 file name, calls: open io.open codecs.open aiofiles.open anyio.open_file gzip.open tarfile.open zipfile.ZipFile}
  - {kind: open, at: self, calls: "*.open"}
  - {kind: read, at: self, calls: "*.read_text *.read_bytes *.iterdir"}
  - {kind: read, at: self 0, calls: "*.glob *.rglob"}
  - kind: read
    at: 0 path filename
    calls: >-
      os.listdir os.scandir os.walk glob.glob glob.iglob pandas.read_csv pandas.read_excel pandas.read_json pandas.read_parquet
      openpyxl.load_workbook docx.Document pptx.Presentation PIL.Image.open fitz.open pymupdf.open pypdf.PdfReader PyPDF2.PdfReader
      pdfplumber.open git.Repo
  - {kind: write, at: self, calls: "*.write_text *.write_bytes *.unlink *.mkdir *.rmdir *.touch *.chmod *.symlink_to"}
  - {kind: write, at: self 0, calls: "*.rename"}
  - {kind: write, at: 0 path, calls: os.remove os.unlink os.rmdir os.mkdir os.makedirs os.chmod shutil.rmtree git.Repo.init *.savefig *.to_csv *.to_excel *.extractall}
  - {kind: write, at: path, calls: "*.screenshot *.pdf"}
  - {kind: write, at: 0 filename, calls: "*.save", receivers: wb workbook book doc document image img prs presentation pdf openpyxl docx pptx pil}
  - {kind: write, at: 0 1 src dst, calls: os.rename os.replace os.symlink shutil.move shutil.copy shutil.copy2 shutil.copyfile shutil.copytree}
  - kind: url
    at: 0 url
    calls: >-
      requests.get requests.head requests.*.get requests.*.head httpx.get httpx.head httpx.*.get httpx.*.head aiohttp.*.get aiohttp.*.head
      aiohttp.*.ws_connect urllib.request.urlopen urllib.request.urlretrieve urllib.request.Request websockets.connect feedparser.parse
      http.client.HTTPConnection http.client.HTTPSConnection
  - kind: url
    at: 0 url
    effect: sends data
    calls: >-
      requests.post requests.put requests.patch requests.delete requests.*.post requests.*.put requests.*.patch requests.*.delete httpx.post
      httpx.put httpx.patch httpx.delete httpx.*.post httpx.*.put httpx.*.patch httpx.*.delete aiohttp.*.post aiohttp.*.put aiohttp.*.patch aiohttp.*.delete
  - {kind: url, at: 1 url, calls: requests.request requests.*.request httpx.request httpx.stream httpx.*.request httpx.*.stream aiohttp.*.request urllib3.*.request}
  - {kind: url, at: base_url, calls: httpx.Client httpx.AsyncClient aiohttp.ClientSession}
  - {kind: url, at: 0 url, calls: "*.post *.put *.patch", effect: sends data, receivers: client session http}
  - {kind: url, at: "", effect: sends data, calls: smtplib.*.sendmail smtplib.*.send_message}
  - {kind: launch, at: 0, calls: webbrowser.open webbrowser.open_new_tab os.startfile}
  - kind: query
    at: 0 sql query statement operation
    calls: >-
      *.execute *.executemany *.executescript *.exec_driver_sql *.execute_query *.query *.sql *.run *.fetch *.fetchrow *.fetchval *.raw
      *.xpath pandas.read_sql pandas.read_sql_query duckdb.sql duckdb.execute
