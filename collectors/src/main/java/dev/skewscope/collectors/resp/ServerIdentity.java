package dev.skewscope.collectors.resp;

/**
 * Identifies the server that answers on one connection.
 *
 * @param id unique to the server: its {@code run_id}, or else its cluster node id
 * @param group equal for the servers that discovery finds from each other; empty if unknown
 */
public record ServerIdentity(String id, String group, long uptimeSeconds) {}
