"""Posts a body with the library named, and prints the status and the reply."""

import importlib
import sys
import urllib.error
import urllib.request

library, url, body = sys.argv[1:]
if library == "urllib":
    try:
        reply = urllib.request.urlopen(url, body.encode())
    except urllib.error.HTTPError as refusal:
        reply = refusal
    print(reply.status, reply.read().decode())
else:
    reply = importlib.import_module(library).post(url, json=body)
    print(reply.status_code, reply.text)
