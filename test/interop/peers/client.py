"""Drives the server named by the arguments, a command or a URL, with the official Python client.

Reads one step a line and writes one answer a line: see session_test.go.
"""

import hashlib
import json
import os
import sys
from typing import Literal, TypedDict

import anyio
import anyio.to_thread
from mcp import Client, MCPError, StdioServerParameters, types
from pydantic import FileUrl

Outcome = Literal["ok", "tool error", "protocol error"]


class Step(TypedDict):
    method: str
    name: str
    arguments: dict[str, object]


async def sample(context: object, params: object) -> types.CreateMessageResult:
    reply = types.TextContent(type="text", text="a sampled reply")
    return types.CreateMessageResult(role="assistant", model="none", content=reply)


async def elicit(context: object, params: object) -> types.ElicitResult:
    return types.ElicitResult(action="accept", content={"name": "Ada"})


async def list_roots(context: object) -> types.ListRootsResult:
    return types.ListRootsResult(roots=[types.Root(uri=FileUrl(sys.argv[1]), name="the workspace")])


async def on_progress(progress: float, total: float | None, message: str | None) -> None:
    """The client asks for progress only if someone listens."""


async def perform(client: Client, step: Step) -> tuple[str, Outcome]:
    name, arguments = step["name"], step["arguments"]
    match step["method"]:
        case "tools/list":
            return json.dumps([tool.name for tool in (await client.list_tools()).tools]), "ok"
        case "tools/call":
            result = await client.call_tool(name, arguments, progress_callback=on_progress)
            text = "\n".join(part.text for part in result.content if isinstance(part, types.TextContent))
            return text, "tool error" if result.is_error else "ok"
        case "resources/list":
            return (await client.list_resources()).model_dump_json(), "ok"
        case "resources/read":
            return (await client.read_resource(name)).model_dump_json(), "ok"
        case "prompts/list":
            return (await client.list_prompts()).model_dump_json(), "ok"
        case "prompts/get":
            values = {key: str(value) for key, value in arguments.items()}
            return (await client.get_prompt(name, values)).model_dump_json(), "ok"
        case method:
            raise ValueError(f"unknown method {method}")


async def main() -> None:
    server: str | StdioServerParameters = sys.argv[2]
    if not sys.argv[2].startswith("http:"):
        server = StdioServerParameters(command=sys.argv[2], args=sys.argv[3:], env=dict(os.environ))
    async with Client(
        server, sampling_callback=sample, elicitation_callback=elicit, list_roots_callback=list_roots
    ) as client:
        while line := await anyio.to_thread.run_sync(sys.stdin.buffer.readline):
            try:
                text, outcome = await perform(client, json.loads(line))
            except MCPError as error:
                text, outcome = str(error), "protocol error"
            sha256 = hashlib.sha256(text.encode()).hexdigest()
            print(json.dumps({"text": text[: 1 << 16], "sha256": sha256, "outcome": outcome}), flush=True)


if __name__ == "__main__":
    anyio.run(main)
