// Usage: node ioredis.js PORT MODE. Prints "ready" when the workload has reached its steady state.
import { Redis } from "ioredis";
import { connect } from "./connection.js";

const [port, mode] = process.argv.slice(2);
const client = await connect(port, "storefront");
const plainClient = new Redis(Number(port), "127.0.0.1");
let requestCount = 0;
const nextKey = () => `page:${requestCount++ % 5000}`;

// Each entry is the number of requests per 20 ms tick, and the request.
const [batchSize, sendRequest] = {
  "cache-aside": [10, async (key = nextKey()) => (await client.get(key)) ?? client.set(key, "p".repeat(300), "EX", 600)],
  "feature-flags": [20, () => client.get("flags:all")],
  "no-cluster-support": [8, () => plainClient.get(nextKey()).catch((error) => error)],
  "connection-per-request": [2, async () => {
    const connection = new Redis(Number(port), "127.0.0.1");
    await connection.get(nextKey());
    await connection.quit();
  }],
}[mode];

if (mode === "feature-flags") await client.set("flags:all", "f".repeat(200));
await sendRequest();
setInterval(() => Array.from({ length: batchSize }, () => sendRequest()), 20);
console.log("ready");
