// Drives `warpline mcp` with the official SDK's client. usage: node mcp_test.cjs WARPLINE, with the SDK on NODE_PATH.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");

try {
  require.resolve("@modelcontextprotocol/sdk/client/index.js");
} catch {
  console.log("The SDK is not there. ./dev test-tools installs it.");
  process.exit(77);
}
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

const warpline = path.resolve(process.argv[2]);
const trace = path.join(__dirname, "../data/train_b16.sqlite");
const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "warpline-"));
const env = { WARPLINE_CACHE_DIR: path.join(cwd, "cache") };
const client = new Client({ name: "test", version: "1" });
const call = (name, given, options) => client.callTool({ name, arguments: given }, undefined, options);
const textOf = (result) => result.content.map((part) => part.text).join("");
const printed = (...words) => spawnSync(warpline, words, { env, encoding: "utf8" }).stdout;

before(() => client.connect(new StdioClientTransport({ command: warpline, args: ["mcp"], cwd, env })));
after(async () => {
  await client.close();
  fs.rmSync(cwd, { recursive: true });
});

test("every tool answers as its command does, in ten rows", async () => {
  const { tools } = await client.listTools();
  const names = tools.map((tool) => tool.name);
  for (const name of ["info", "stats", "findings", "hotspots", "diff", "sql", "picture"]) assert(names.includes(name), name);
  for (const tool of tools.filter((one) => !["picture", "predict"].includes(one.name))) {
    const operands = { trace, before: trace, after: trace, query: "SELECT name FROM kernels" };
    const given = Object.fromEntries(tool.inputSchema.required.map((name) => [name, operands[name]]));
    const result = await call(tool.name, given);
    assert.equal(result.isError, false, textOf(result));
    assert.equal(result.content[0].text, printed(tool.name, "--top=10", ...Object.values(given)));
  }
});

test("answers hold their caveats", async () => {
  const stats = JSON.parse(textOf(await call("stats", { trace, format: "json", top: 2 })));
  assert.equal(stats.rows.length, 2);
  assert.match(stats.notes.at(-1), /first 2 of/);
  fs.writeFileSync(path.join(cwd, "cut.json"), '[{"ph":"X","cat":"kernel","name":"a","pid":0,"tid":7,"ts":1,"dur":5},{"ph":"X","na');
  assert.match(textOf(await call("stats", { trace: "cut.json" })), /warning/);
  const long = await call("sql", { trace, query: "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n", top: 1e9 });
  assert.match(textOf(long), /answer is cut here/);
  assert(textOf(long).length < 41_000);
});

test("a picture is the PNG of the command", async () => {
  const [image] = (await call("picture", { trace, range: "backward" })).content;
  const drawn = spawnSync(warpline, ["picture", trace, "--range=backward", "-o", "-"], { env }).stdout;
  assert.equal(drawn.subarray(1, 4).toString(), "PNG");
  assert.equal(image.data, drawn.toString("base64"));
});

test("it only reads, and only on this machine", async () => {
  const attempts = [
    ["diff", { before: trace, after: trace, output: "written.html" }, /has no argument 'output'/],
    ["diff", { before: "--output=written.html", after: trace }, /no such file/],
    ["stats", { trace, range: "x --output=written.html" }, /no range/i],
    ["sql", { trace, query: "VACUUM INTO 'written.db'" }, /only read/],
    ["info", { trace: "gpu1:run.sqlite" }, /only the files of its own machine/],
    ["info", { trace: "-" }, /empty/],
    ["info", {}, /needs the argument trace/],
  ];
  for (const [name, given, cause] of attempts) {
    const result = await call(name, given);
    assert.equal(result.isError, true);
    assert.match(textOf(result), cause);
  }
  await assert.rejects(call("record", { trace }), /no tool/);
  assert(!fs.readdirSync(cwd).some((name) => name.startsWith("written")));
});

test("a query without an end can be canceled", async () => {
  const stop = new AbortController();
  const query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";
  const endless = call("sql", { trace, query }, { signal: stop.signal });
  await client.ping();
  stop.abort();
  await assert.rejects(endless);
  assert.equal((await call("steps", { trace })).isError, false);
});

test("lines that are no requests get errors, and the server goes on", () => {
  const input = ["{", "[]", '{"id":1,"method":"x"}', `{"id":2,"method":"ping","params":${"[".repeat(1e5)}${"]".repeat(1e5)}}`, ""].join("\n");
  const answers = spawnSync(warpline, ["mcp"], { input, encoding: "utf8" }).stdout.trim().split("\n").map(JSON.parse);
  assert.deepEqual(answers.map((answer) => answer.error?.code), [-32700, -32600, -32601, undefined]);
});
