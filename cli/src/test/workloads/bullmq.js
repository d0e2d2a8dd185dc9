// Usage: node bullmq.js PORT MODE. Prints "ready" when the workload has reached its steady state.
import { setTimeout as sleep } from "node:timers/promises";
import { Queue, Worker } from "bullmq";
import { connect } from "./connection.js";

const [port, mode] = process.argv.slice(2);
const connection = await connect(port, "mail-service");
const queue = new Queue("{mail}", { connection });

async function addJobs(jobCount, payloadBytes) {
  const job = { name: "send", data: { body: "b".repeat(payloadBytes) } };
  for (let addedCount = 0; addedCount < jobCount; addedCount += 100) {
    await queue.addBulk(Array(100).fill(job));
  }
}

const startWorker = () => new Worker("{mail}", async () => "sent", { connection, concurrency: 20 });

if (mode === "steady") {
  startWorker();
  setInterval(() => queue.add("send", { to: "user" }, { removeOnComplete: true }), 25);
} else {
  await addJobs(1500, 14_000);
  if (mode === "retain-completed") {
    startWorker();
    while ((await queue.getCompletedCount()) < 1500) await sleep(100);
  }
}
console.log("ready");
