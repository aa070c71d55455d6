// Lists and calls tools with the official TypeScript SDK. Its one argument is JSON: {url} or {command}, and {calls}.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { url, command, calls } = JSON.parse(process.argv[2]);
const client = new Client({ name: "test", version: "1" });
await client.connect(
  url
    ? new StreamableHTTPClientTransport(new URL(url))
    : new StdioClientTransport({ command: command[0], args: command.slice(1), env: process.env }),
);
const listed = (await client.listTools()).tools.map((tool) => tool.name);
const results = {};
for (const [name, args] of Object.entries(calls)) {
  results[name] = await client.callTool({ name, arguments: args });
}
await client.close();
console.log(JSON.stringify({ listed, results }));
