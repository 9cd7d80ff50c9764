// Drives the server named by the arguments, a command or a URL, with the official TypeScript client.
// Reads one step a line and writes one answer a line: see session_test.go.
import { createHash } from "node:crypto";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  CreateMessageRequestSchema,
  CallToolResultSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";

/** @typedef {{method: string, name: string, arguments: Record<string, unknown>}} Step */
/** @typedef {{text: string, outcome: "ok" | "tool error" | "protocol error"}} Answer */

const [root, command, ...args] = process.argv.slice(2);

const client = new Client(
  { name: "typescript", version: "1" },
  { capabilities: { sampling: {}, elicitation: {}, roots: {} } },
);
client.setRequestHandler(CreateMessageRequestSchema, () => ({
  role: "assistant",
  model: "none",
  content: { type: "text", text: "a sampled reply" },
}));
client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { name: "Ada" } }));
client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: root, name: "the workspace" }] }));

/** @type {(result: object) => Answer} */
const ok = (result) => ({ text: JSON.stringify(result), outcome: "ok" });

/** @type {(step: Step) => Promise<Answer>} */
async function perform({ method, name, arguments: values }) {
  switch (method) {
    case "tools/list":
      return ok((await client.listTools()).tools.map((tool) => tool.name));
    case "tools/call": {
      // The client asks for progress only if someone listens.
      const reply = await client.callTool({ name, arguments: values }, undefined, { onprogress() {} });
      const { content, isError } = CallToolResultSchema.parse(reply);
      const text = content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
      return { text, outcome: isError ? "tool error" : "ok" };
    }
    case "resources/list":
      return ok(await client.listResources());
    case "resources/read":
      return ok(await client.readResource({ uri: name }));
    case "prompts/list":
      return ok(await client.listPrompts());
    case "prompts/get":
      return ok(await client.getPrompt({ name, arguments: /** @type {Record<string, string>} */ (values) }));
    default:
      throw new Error(`unknown method ${method}`);
  }
}

const env = /** @type {Record<string, string>} */ (process.env);
await client.connect(
  command.startsWith("http:")
    ? new StreamableHTTPClientTransport(new URL(command))
    : new StdioClientTransport({ command, args, env, maxBufferSize: 64 << 20 }),
);
for await (const line of createInterface({ input: process.stdin })) {
  const { text, outcome } = await perform(JSON.parse(line)).catch((error) => {
    if (!(error instanceof McpError)) throw error;
    return { text: error.message, outcome: "protocol error" };
  });
  const sha256 = createHash("sha256").update(text).digest("hex");
  console.log(JSON.stringify({ text: text.slice(0, 1 << 16), sha256, outcome }));
}
await client.close();
