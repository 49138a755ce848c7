package dev.switchback.sandbox.channel;

import java.util.Locale;

/** The ways in which a channel can be broken. */
public enum Fault {
  /** The port is closed. */
  REFUSE,
  /** The request is read, and neither carried out nor answered. */
  HANG,
  /** The request is carried out late. */
  SLOW,
  ERROR,
  ERROR_IN_200,
  WRONG_CREDENTIALS,
  RATE_LIMIT,
  /** A create or refund is carried out, and then the connection is closed. */
  CHARGE_AND_DROP,
  /** A create or refund is carried out and never answered. Other calls are answered. */
  CHARGE_AND_HANG,
  /** A POST's connection is closed at once, and it is carried out late. A query overtakes it. */
  DROP_AND_CHARGE,
  /** A refund is accepted, and stays in PROCESSING until it is told to end. */
  HOLD_REFUND,
  /** An answer or callback is signed over other bytes than it holds. */
  BAD_SIGNATURE,
  /** WeChat Pay's deliberate bad signature, with which it tests that merchants verify. */
  DECOY,
  LOSE_CALLBACK,
  LATE_CALLBACK,
  REPEAT_CALLBACK,
  STATEMENT_NOT_READY,
  /** A statement's download ends early. */
  CUT_STATEMENT;

  /** The name in the control API, such as {@code charge-and-hang}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
