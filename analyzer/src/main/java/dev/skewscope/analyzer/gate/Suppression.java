package dev.skewscope.analyzer.gate;

import java.time.LocalDate;

/** A finding that the team has accepted, through the day {@code expires} in UTC. */
public record Suppression(String rule, String subject, String reason, LocalDate expires) {}
