package dev.switchback.cli;

import picocli.CommandLine.Command;

@Command(
    name = "outbox",
    description = "Look at the events that a receiver has not taken, and send them again.",
    footer = {"", "Examples:", "  switchback outbox list --dead", "  switchback outbox retry"},
    subcommands = {OutboxListCommand.class, OutboxRetryCommand.class, OutboxDiscardCommand.class})
final class OutboxCommand {}
