package dev.switchback.payment;

/** A daemon's death. It is an Error so that none of the daemon's handlers runs. */
public final class Crash extends Error {}
