package dev.switchback.sandbox.channel;

import java.util.EnumMap;
import java.util.Map;
import java.util.SplittableRandom;

/** Which faults a channel has now, and how often each strikes. */
public final class Faults {
  private final Map<Fault, Double> rates = new EnumMap<>(Fault.class);
  private final Map<Fault, Integer> certain = new EnumMap<>(Fault.class);
  private final SplittableRandom random;

  Faults(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Asked once for each occasion on which the fault could happen. */
  public synchronized boolean strikes(Fault fault) {
    int left = certain.getOrDefault(fault, 0);
    if (left > 0) {
      certain.put(fault, left - 1);
      return true;
    }
    Double rate = rates.get(fault);
    return rate != null && random.nextDouble() < rate;
  }

  public synchronized Map<Fault, Double> rates() {
    return new EnumMap<>(rates);
  }

  synchronized void setRate(Fault fault, double rate) {
    if (rate == 0) {
      rates.remove(fault);
    } else {
      rates.put(fault, rate);
    }
  }

  synchronized void setNext(Fault fault, int count) {
    certain.put(fault, count);
  }

  synchronized void clear() {
    rates.clear();
    certain.clear();
  }
}
