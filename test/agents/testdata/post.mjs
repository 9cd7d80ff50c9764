// Posts a body with fetch or https, and prints the status and the reply.
import https from "node:https";
import { text } from "node:stream/consumers";

const [library, url, body] = process.argv.slice(2);
if (library === "fetch") {
  const reply = await fetch(url, { method: "POST", body });
  console.log(reply.status, await reply.text());
} else {
  https.request(url, { method: "POST" }, async (reply) => console.log(reply.statusCode, await text(reply))).end(body);
}
