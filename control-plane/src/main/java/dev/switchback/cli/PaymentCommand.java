package dev.switchback.cli;

import picocli.CommandLine.Command;

@Command(
    name = "payment",
    description = "Find and export payments and refunds, and cancel or settle open ones.",
    footer = {
      "",
      "Examples:",
      "  switchback payment list --state unknown",
      "  switchback payment show A1001"
    },
    subcommands = {
      PaymentShowCommand.class,
      PaymentListCommand.class,
      PaymentExportCommand.class,
      PaymentCancelCommand.class,
      PaymentResolveCommand.class
    })
final class PaymentCommand {}
