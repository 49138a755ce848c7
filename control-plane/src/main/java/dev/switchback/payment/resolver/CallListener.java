package dev.switchback.payment.resolver;

/** Hears of each call to a source. The call is {@code query}, {@code close} or {@code control}. */
interface CallListener {
  void answered(String channel, String call, StatusAnswer answer);
}
