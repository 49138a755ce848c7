package dev.switchback.sandbox.channel;

import java.util.Map;

/** A signed callback, byte for byte as it is posted. */
@SuppressWarnings("ArrayRecordComponent") // Never compared; the signature covers these bytes.
public record Notification(Map<String, String> headers, byte[] body) {}
