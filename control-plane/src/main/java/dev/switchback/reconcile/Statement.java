package dev.switchback.reconcile;

import java.nio.file.Path;

/** A statement's file, and what messages call it. */
public record Statement(Path file, String name) {}
