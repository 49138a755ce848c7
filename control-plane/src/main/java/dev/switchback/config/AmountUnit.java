package dev.switchback.config;

/** Whether an amount is written in the currency's smallest unit, such as fen, or in whole ones. */
public enum AmountUnit {
  MINOR,
  MAJOR
}
