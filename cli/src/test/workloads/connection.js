import { Cluster, Redis } from "ioredis";

/** Returns a cluster client if the server on `port` is a cluster node, else a plain client. */
export async function connect(port, connectionName) {
  const address = { host: "127.0.0.1", port: Number(port) };
  const redisOptions = { connectionName, maxRetriesPerRequest: null };
  const client = new Redis({ ...address, ...redisOptions });
  if (!(await client.info("cluster")).includes("cluster_enabled:1")) return client;
  client.disconnect();
  return new Cluster([address], { redisOptions });
}
